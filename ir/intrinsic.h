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
  // Stands for an Objective-C runtime function: `llvm.objc.retain` is `objc_retain`.
  ObjectiveC,
  PtrMask, LoadRelative, StackSave, StackRestore, Trap,
};
// clang-format on

// The intrinsic that a name such as `llvm.memcpy.p0.p0.i64` spells, if it is supported.
std::optional<Intrinsic> find_intrinsic(std::string_view name);

// For a MathLibrary intrinsic, the C function that takes doubles: `fmin` for `llvm.minnum.f64`.
std::string_view math_function(std::string_view name);

}  // namespace rootwalk::ir
