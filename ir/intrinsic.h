// The `llvm.*` functions that rootwalk knows. Each has a row in the table of ir/intrinsic.cpp,
// which gives its name, its signature, and what it does to memory and to pointers.
//
// gc.statepoint, gc.result and gc.relocate are not here: they are instructions (ir/function.h).
// Nor are the few intrinsics that the parser drops or expands (ir/parse/calls.cpp).
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "ir/opcode.h"

namespace rootwalk::ir {

// clang-format off
enum class Intrinsic : std::uint8_t {
  None,  // An ordinary function.
  // Collection and deoptimization.
  GetPointerBase, GetPointerOffset, Deoptimize,
  // The older interface to collectors, which a pass replaces with loads and stores.
  GcRoot, GcRead, GcWrite,
  // Stack map records that are no statepoint's. The values to record are the call's deopt operands.
  StackMap, PatchPoint,
  // Memory; the `.inline` and `.element.unordered.atomic` forms too.
  Memcpy, Memmove, Memset,
  // The arguments that `...` stands for.
  VaStart, VaCopy, VaEnd,
  // Markers, which generate no code. Marker is any other such: `donothing`, `sideeffect`, ...
  LifetimeStart, LifetimeEnd, InvariantStart, InvariantEnd, Assume, Expect, Marker,
  // Integers.
  Abs, SMin, SMax, UMin, UMax, SCmp, UCmp, Ctlz, Cttz, Ctpop, Bswap, BitReverse, Fshl, Fshr,
  SAddSat, UAddSat, SSubSat, USubSat,
  SAddOverflow, UAddOverflow, SSubOverflow, USubOverflow, SMulOverflow, UMulOverflow,
  // Floating point.
  Sqrt, Fabs, CopySign, FMulAdd, IsFpClass, Powi, Frexp,
  // Stands for the C library function with the same name: `llvm.floor.f32` is `floorf`.
  MathLibrary,
  // `llvm.vector.reduce.*`.
  ReduceAdd, ReduceMul, ReduceAnd, ReduceOr, ReduceXor,
  ReduceSMin, ReduceSMax, ReduceUMin, ReduceUMax, ReduceFAdd, ReduceFMul, ReduceFMin, ReduceFMax,
  // Stands for an Objective-C runtime function: `llvm.objc.sync.enter` is `objc_sync_enter`.
  ObjectiveC,
  PtrMask, LoadRelative, StackSave, StackRestore, Trap, DebugTrap, Pause, ThreadLocalAddress,
  FrameAddress, ReturnAddress, AddressOfReturnAddress, TypeIdFor, CttzElements,
};
// clang-format on

// Whether a call of it has a stack map record that is no statepoint's.
constexpr bool makes_plain_record(Intrinsic intrinsic) {
  return intrinsic == Intrinsic::StackMap || intrinsic == Intrinsic::PatchPoint;
}

// What becomes of a call.
enum class IntrinsicKind : std::uint8_t {
  Call,          // It stays a call.
  BaseQuery,     // The rewrite answers it, once it knows the pointer's base.
  Memory,        // It copies or fills a run of bytes.
  Marker,        // It generates no code.
  LaneWise,      // Each lane of the result is computed from that lane of the arguments.
  MathLibrary,   // Likewise, by a call of the C library.
  WithOverflow,  // Likewise, but the result is a struct of a number and a flag.
  Reduction,     // It folds the lanes of a vector into one.
  Special,       // It is like no other.
};

// What a call does to memory.
enum class IntrinsicMemory : std::uint8_t {
  None,          // Nothing: it only computes.
  Unseen,        // It has an effect, such as a trap, but on no memory that the program can name.
  Fetches,       // It reads through its first argument, and its result depends on what is there.
  Fills,         // It writes through its first argument.
  Copies,        // It writes through its first argument what it reads through its second.
  MarksWritten,  // It touches nothing, but counts as a write through its last argument,
  MarksRead,     // or as a read.
  Unknown,       // It runs code that we can't see.
};

struct IntrinsicInfo {
  // What stands between `llvm.` and the suffixes that spell the types. This and `shapes` are empty
  // for an enumerator that stands for many names, such as MathLibrary.
  std::string_view name;
  // The signatures that it may have, each as a letter for the result and one for each parameter,
  // with `|` between them. So "IIk" fits `i64 (i64, i1)` if the last argument is a constant. The
  // first parameter that is written I, F, P or V fixes "the type".
  //   I, F, P  the type: an integer, a floating-point number or a pointer, or a vector of them
  //   V        the type: a vector, of integers if the result is `e` and of floats if it is `f`
  //   e, f     one lane of the type
  //   J, M     integers, or i1s, with as many lanes as the type
  //   W        a J of i32 or i64
  //   O        a struct of the type and an M
  //   X        a struct of the type and a J
  //   v, p, i  void, any pointer, any integer
  //   1, 8     i1, i8
  //   k        a constant integer
  //   *        anything; as the last parameter, any number of them
  std::string_view shapes;
  IntrinsicKind kind;
  IntrinsicMemory memory;
  PointerRule pointers;
};

const IntrinsicInfo& info(Intrinsic intrinsic);

// The intrinsic that a name such as `llvm.memcpy.p0.p0.i64` spells, if it is supported.
std::optional<Intrinsic> find_intrinsic(std::string_view name);

// For a MathLibrary intrinsic, the C function that takes doubles: `fmin` for `llvm.minnum.f64`.
std::string_view math_function(std::string_view name);

// The `shapes` of the supported intrinsic with this name.
std::string_view intrinsic_shapes(Intrinsic intrinsic, std::string_view name);

// Every supported name, without `llvm.` and the suffixes.
std::vector<std::string_view> intrinsic_names();

}  // namespace rootwalk::ir
