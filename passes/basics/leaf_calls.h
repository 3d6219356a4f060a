// Which calls are safepoints.
//
// A *leaf* call is one during which no collection can happen, so it needs no statepoint. Every
// other call is a safepoint. `strlen` is a leaf, because the C library runs none of the program's
// code while it counts. `qsort` is not, because the comparison that it calls may allocate.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "ir/module.h"

namespace rootwalk::passes {

// Why a call is a leaf, or why it is a safepoint.
enum class CallKind : std::uint8_t {
  // Leaves.
  MarkedLeaf,   // "gc-leaf-function", on the call or the callee.
  Intrinsic,    // Any but `llvm.experimental.deoptimize`.
  Library,      // A declared C library function that runs no callback and returns no reference.
  RuntimeLeaf,  // One of the runtime's functions that never collect.
  // Safepoints.
  Statepoint,  // The input already has it as a statepoint.
  Deoptimize,  // `llvm.experimental.deoptimize`.
  Indirect,    // Through a pointer.
  Defined,     // Of a function in this module.
  External,    // Of a function that is only declared.
  Callback,    // Would be a leaf, but it may run a callback that the C library was given earlier.
  NoBuiltin,   // Would be Library, but for `nobuiltin`.
  Transition,  // It `can_block` and has a "gc-transition" bundle, so other threads may collect.
};

constexpr bool is_leaf(CallKind kind) {
  switch (kind) {
    case CallKind::MarkedLeaf:
    case CallKind::Intrinsic:
    case CallKind::Library:
    case CallKind::RuntimeLeaf: return true;
    case CallKind::Statepoint:
    case CallKind::Deoptimize:
    case CallKind::Indirect:
    case CallKind::Defined:
    case CallKind::External:
    case CallKind::Callback:
    case CallKind::NoBuiltin:
    case CallKind::Transition: return false;
  }
  return false;
}

// The reason in words, to follow "it is a leaf because" or "it is a safepoint because".
std::string_view describe(CallKind kind);

// Classifies the calls of one module. Most of the answer depends on the callee alone, and that part
// is worked out once for each global.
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

  // Whether the module itself gives the C library a callback to run later.
  bool registers_callbacks() const { return registers_callbacks_; }

 private:
  CallKind classify_global(const ir::Global& global) const;

  const ir::Module& module_;
  bool registers_callbacks_;
  Table<ir::GlobalId, CallKind> kinds_;
};

// What a function of the C library does besides computing.
enum class LibraryUse : std::uint8_t {
  Plain,
  // It asks the kernel. Its flags and structs differ from system to system, and a stale pointer
  // makes it fail with EFAULT, not fault.
  SystemCall,
  // It is given a FILE, which may be one that calls the program to read or write (`fopencookie`).
  Stream,
  // It calls the program only after a change to the library's own state: `puts` if `stdout` is
  // such a FILE, `sprintf` if it has been taught a new conversion, `new` if there is a handler.
  Hookable,
};

// The prototype has a letter for the result and one for each parameter, so `strchr` is "ppi". The
// letters are v for void, s for i16, i for i32, l for i64, n for any integer, f for float, d for
// double and p for any pointer; `.` is `...`.
struct LibraryFunction {
  std::string_view name;
  std::string_view prototype;
  LibraryUse use = LibraryUse::Plain;
};

// The functions that rootwalk knows, sorted by name. Those that take a callback (`qsort`,
// `bsearch`) or run one (`exit`, `fork`) are left out, so a call of one is a safepoint.
std::span<const LibraryFunction> library_functions();

// Nothing unless the global is a declaration with such a function's name and prototype: a
// language's own `remove(list, index)` is not the library's `remove(path)`.
std::optional<LibraryUse> find_library_function(const ir::Module& module, const ir::Global& global);

// Whether the module names a function that gives the library a callback to run later.
bool registers_library_callbacks(const ir::Module& module);

// Whether a call is of a library function that can keep its thread waiting (blocking_calls.cpp).
bool can_block(const ir::Module& module, const ir::Function& function, ir::ValueId call);
std::span<const std::string_view> blocking_functions();  // Sorted.

}  // namespace rootwalk::passes
