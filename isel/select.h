// Instruction selection: from an IR function to machine instructions on virtual registers.
//
// The work is divided like this, and each piece includes only those above it:
//
//     context.h       the state that the rest share; parts.h cuts each value to fit registers
//     survey.h        which values need code, and which calls get a stack map record
//     calls/          where arguments and results go
//     statepoints/    where each recorded value is during its call, planned for the whole function
//     control_flow/   machine blocks and their edges
//     dag/ or fast/   the instructions of each block
#pragma once

#include <memory>

#include "ir/machine/function.h"
#include "ir/module.h"
#include "isel/account.h"
#include "isel/options.h"

namespace rootwalk::isel {

// Takes a verified module's functions one at a time, reusing its storage. It adds constants to
// the module, and changes nothing else.
class Selector {
 public:
  Selector(ir::Module& module, const Options& options, const Steps& steps);
  ~Selector();

  void select(ir::FunctionId function, machine::Function& result, Account* account = nullptr);
  const Statistics& statistics() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rootwalk::isel
