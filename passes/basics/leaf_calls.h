// Which calls are safepoints.
//
// A *leaf* call is one during which no collection can happen, so it needs no statepoint. Every
// other call is a safepoint. Most of the answer depends on the callee alone and is worked out once
// for each global.
#pragma once

#include <cstdint>
#include <string_view>

#include "ir/module.h"

namespace rootwalk::passes {

enum class CallKind : std::uint8_t {
  // Leaves.
  MarkedLeaf,  // "gc-leaf-function", on the call or the callee.
  Intrinsic,
  Library,      // A declared C library function that runs no callback and returns no reference.
  RuntimeLeaf,  // One of the runtime's functions that never collect.
  // Safepoints.
  Statepoint,  // It is one already.
  Deoptimize,
  Indirect,
  Defined,
  External,
  Callback,   // Would be Library, but it may run a callback that the program gave it earlier.
  NoBuiltin,  // Would be Library, but for `nobuiltin`.
};

constexpr bool is_leaf(CallKind kind) { return kind < CallKind::Statepoint; }

// The reason in words, to follow "it is a leaf because" or "it is a safepoint because".
std::string_view describe(CallKind kind);

// Classifies the calls of one module.
class LeafCalls {
 public:
  explicit LeafCalls(const ir::Module& module);

  CallKind classify(const ir::Function& function, ir::ValueId call) const;
  // What a plain call of this global is.
  CallKind classify(ir::GlobalId callee) const;

  // Takes any instruction; only a call can be a safepoint.
  bool is_safepoint(const ir::Function& function, ir::ValueId instruction) const {
    return function[instruction].is_call() && !is_leaf(classify(function, instruction));
  }

  // Whether the module itself gives the C library a callback that a Callback could run.
  bool registers_callbacks() const { return registers_callbacks_; }

 private:
  CallKind classify_global(const ir::Global& global) const;

  const ir::Module& module_;
  bool registers_callbacks_;
  Table<ir::GlobalId, CallKind> kinds_;
};

}  // namespace rootwalk::passes
