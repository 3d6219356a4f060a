// The `llvm.*` functions that rootwalk knows.
//
// gc.statepoint, gc.result and gc.relocate are not here: they are instructions (ir/function.h).
// Calls to `llvm.dbg.*` and `llvm.experimental.noalias.scope.decl` are dropped by the parser.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace rootwalk::ir {

// clang-format off
enum class Intrinsic : std::uint8_t {
  None,
  // Collection and deoptimization.
  GetPointerBase, GetPointerOffset, Deoptimize,
  // Memory; the `.inline` forms too.
  Memcpy, Memmove, Memset,
  // Markers, which generate no code. Marker is any other such: `donothing`, `sideeffect`, ...
  LifetimeStart, LifetimeEnd, InvariantStart, InvariantEnd, Assume, Expect, Marker,
  // Integers.
  Abs, SMin, SMax, UMin, UMax, SCmp, UCmp, Ctlz, Cttz, Ctpop, Bswap, BitReverse, Fshl, Fshr,
  SAddSat, UAddSat, SSubSat, USubSat,
  SAddOverflow, UAddOverflow, SSubOverflow, USubOverflow, SMulOverflow, UMulOverflow,
  // Floating point.
  Sqrt, Fabs, CopySign, FMulAdd, IsFpClass,
  // Stands for the C library function with the same name: `llvm.floor.f32` is `floorf`.
  MathLibrary,
  // `llvm.vector.reduce.*`.
  ReduceAdd, ReduceMul, ReduceAnd, ReduceOr, ReduceXor,
  ReduceSMin, ReduceSMax, ReduceUMin, ReduceUMax, ReduceFAdd, ReduceFMul, ReduceFMin, ReduceFMax,
  // Stands for an Objective-C runtime function: `llvm.objc.sync.enter` is `objc_sync_enter`.
  ObjectiveC,
  PtrMask, LoadRelative, StackSave, StackRestore, Trap, DebugTrap,
};
// clang-format on

// The intrinsic that a name such as `llvm.memcpy.p0.p0.i64` spells, if it is supported.
std::optional<Intrinsic> find_intrinsic(std::string_view name);

// For a MathLibrary intrinsic, the C function that takes doubles: `fmin` for `llvm.minnum.f64`.
std::string_view math_function(std::string_view name);

// The signatures that a supported intrinsic may have, as a letter for its result and one for each
// parameter; `|` separates alternatives. The first parameter written I, F, P or V is "the type".
//   I, F, P  the type: an integer, a floating-point number or a pointer, or a vector of them
//   V        the type: a vector, of integers if the result is `e` and of floats if it is `f`
//   e, f     one lane of the type
//   J, M     integers, or i1s, with as many lanes as the type
//   W        a J of i32 or i64
//   O        a struct of the type and an M
//   v, p, i  void, any pointer, any integer
//   1, 8     i1, i8
//   k        a constant integer
//   *        anything; as the last parameter, any number of them
std::string_view intrinsic_shapes(std::string_view name);

}  // namespace rootwalk::ir
