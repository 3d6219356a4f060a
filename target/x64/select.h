// Instruction selection: from an IR function to x86-64 instructions on virtual registers.
//
// isel/ does all of this that needs no machine; start at isel/context.h. This folder adds the rest:
//
//     select.cpp          the loop that drives it all
//     convention.cpp      which registers carry a call's arguments and results
//     match.cpp           an instruction for each node of a DAG, with match_address.cpp
//     fast.cpp            the fast selector, which needs no DAG
//     branches.cpp        jumps, switches and landing pads
#pragma once

#include <memory>

#include "ir/machine.h"
#include "ir/module.h"
#include "isel/account.h"
#include "isel/options.h"

namespace rootwalk::x64 {

// Takes a verified module's functions one at a time, reusing its storage. It adds constants to
// the module, and changes nothing else.
class Selector {
 public:
  Selector(ir::Module& module, const isel::Options& options, const isel::Steps& steps);
  ~Selector();

  void select(ir::FunctionId function, machine::Function& result, isel::Account* account = nullptr);
  const isel::Statistics& statistics() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rootwalk::x64
