// The x86-64 target's two stages. Selection turns an IR function into machine instructions on
// virtual registers. Once regalloc/ has given those real ones, emission turns them into bytes.
//
// Both stand on the description of the machine: registers.h, instructions.h and frame.h, with
// printer.h for listings. isel/ does all of selection that needs no machine, and this folder adds:
//
//     select.cpp          the loop that drives it all
//     convention.cpp      which registers carry a call's arguments and results
//     match.cpp           an instruction for each node of a DAG, with match_address.cpp
//     vectors.cpp         SSE2 instructions for packed vectors, with chunks.h
//     fast.cpp            the fast selector, which needs no DAG
//     branches.cpp        jumps, switches and landing pads
//
// Likewise emit/ makes all of an image but its code, and this folder adds:
//
//     assembly.h          the x86-64 instructions that each machine instruction becomes
//     encoder.h           their bytes
//     emitter.cpp         a whole function, with its jumps sized
#pragma once

#include <memory>

#include "emit/code_tables.h"
#include "emit/image.h"
#include "ir/machine.h"
#include "ir/module.h"
#include "isel/selection.h"

namespace rootwalk::x64 {

// In select.cpp. Takes a verified module's functions one at a time, reusing its storage. It adds
// constants to the module, and changes nothing else.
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

// In emitter.cpp. Takes a module's functions one at a time. The module must outlive it, and may
// gain constants meanwhile but no globals. Throws if a stack map record is past the format's
// limits, or an initializer is one that an object file can't express.
class Emitter {
 public:
  // `validate` checks each instruction's operands against what x86-64 allows.
  Emitter(const ir::Module& module, bool validate, const emit::Steps& steps);
  ~Emitter();

  // Call it for every function whose global `is_defined`. It ignores any other.
  void add(const machine::Function& function, emit::Account* account = nullptr);

  // Adds the variables and the stack maps, and gives the image away. Call it once.
  emit::Image finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rootwalk::x64
