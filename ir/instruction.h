// One instruction of the IR.
//
// An instruction *is* the value that it defines, so there is one struct for both, and a parameter
// is one more opcode. The lists of its operands and targets are kept by its function.
#pragma once

#include <cstdint>
#include <span>

#include "ir/attribute.h"
#include "ir/constant.h"
#include "ir/id.h"
#include "ir/metadata.h"
#include "ir/source.h"
#include "ir/type.h"

namespace rootwalk::ir {

using BlockId = Id<struct BlockTag>;
using CallId = Id<struct CallTag>;
using NameId = Id<struct NameTag>;

// Each opcode's operands and targets are given where they are not plain from LLVM's syntax.
// clang-format off
enum class Opcode : std::uint8_t {
  Parameter,
  Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor,
  FAdd, FSub, FMul, FDiv, FRem, FNeg,
  Trunc, ZExt, SExt, FPTrunc, FPExt, FPToUI, FPToSI, UIToFP, SIToFP,
  PtrToInt, IntToPtr, BitCast, AddrSpaceCast,
  ICmp, FCmp, Select, Freeze,
  Phi,             // operand i arrives from target i, once for each edge
  Alloca,          // count (always present)
  Load,            // address
  Store,           // value, address
  Fence,
  GetElementPtr,   // address, indices...
  ExtractElement,  // vector, index
  InsertElement,   // vector, element, index
  ShuffleVector,   // vector, vector, constant mask
  ExtractValue,    // aggregate, constant i32 indices...
  InsertValue,     // aggregate, member, constant i32 indices...
  Call,            // see struct Call
  GcResult,        // token
  GcRelocate,      // token; see `base_index`
  LandingPad,      // clauses: a pointer is a `catch`, an array a `filter`
  // Terminators.
  Invoke,          // as Call; targets: normal, unwind
  Jump,            // targets: one
  Branch,          // condition; targets: if true, if false
  Switch,          // value, cases...; targets: default, cases...
  Return,          // none or one
  Resume,
  Unreachable,
};

enum class Predicate : std::uint8_t {
  // icmp
  Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle,
  // fcmp: O is false if either operand is a NaN, and U is true then. Fu is U where icmp has the name.
  False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Ueq, Fugt, Fuge, Fult, Fule, Une, Uno, True,
};
// clang-format on

constexpr bool is_binary(Opcode opcode) { return opcode >= Opcode::Add && opcode <= Opcode::FRem; }
constexpr bool is_cast(Opcode opcode) {
  return opcode >= Opcode::Trunc && opcode <= Opcode::AddrSpaceCast;
}

enum class Ordering : std::uint8_t {
  NotAtomic,
  Unordered,
  Monotonic,
  Acquire,
  Release,
  AcquireRelease,
  SequentiallyConsistent,
};

// What a pass appends to the name that it gives a new value or block: `%obj.relocated`.
enum class Suffix : std::uint8_t {
  None,
  Token,
  Base,
  Relocated,
  Merged,  // A phi of a value and its relocations.
  Recomputed,
  Field,  // A part of a split struct or array.
  Cell,   // The address of a reference in the frame.
  Edge,
  Poll,
};

// Numbered as in the stack map.
enum class CallingConvention : std::uint8_t { C = 0, Fast = 8, Cold = 9, Tail = 18 };

// Guaranteed is written `tail`: between two `tailcc` functions that promises a jump, if a `ret` of
// the call's result comes next.
enum class TailMarker : std::uint8_t { None, Tail, MustTail, NoTail, Guaranteed };

// The ids that LLVM gives a statepoint, and a plain call with a "deopt" bundle, that names none.
inline constexpr std::uint64_t default_statepoint_id = 0xABCDEF00;
inline constexpr std::uint64_t default_deopt_bundle_id = 0xABCDEF0F;
// The bits of a statepoint's flags.
inline constexpr std::uint32_t gc_transition_flag = 1;
inline constexpr std::uint32_t deopt_live_in_flag = 2;

// What a call or invoke has besides its operands, which are: the callee, the arguments, the
// "deopt" values, the "gc-transition" values and the "gc-live" values.
//
// A statepoint is a call with `is_statepoint` set and type `token`. Its signature, attributes and
// arguments are those of the wrapped call; only the text format knows of gc.statepoint's own.
struct Call {
  TypeId signature;
  AttributeListId attributes = no_attributes;
  CallingConvention convention = CallingConvention::C;
  TailMarker tail = TailMarker::None;
  bool has_deopt = false;  // A bundle may be present and empty.
  bool has_transition = false;
  std::uint32_t argument_count = 0;
  std::uint32_t deopt_count = 0;
  std::uint32_t transition_count = 0;

  bool is_statepoint = false;
  std::uint32_t flags = 0;
  std::uint32_t patch_bytes = 0;
  std::uint64_t id = 0;

  // Then the caller's frame is gone before the callee runs, so the call is no safepoint.
  bool is_always_jump() const {
    return tail == TailMarker::MustTail || tail == TailMarker::Guaranteed;
  }
};

struct Value {
  Opcode opcode = Opcode::Unreachable;
  Predicate predicate = Predicate::Eq;      // ICmp, FCmp.
  Ordering ordering = Ordering::NotAtomic;  // Load, Store, Fence.
  std::uint8_t log2_alignment = 0;          // Alloca, Load, Store; always filled in.
  bool is_volatile : 1 = false;
  bool no_signed_wrap : 1 = false;
  bool no_unsigned_wrap : 1 = false;
  bool exact : 1 = false;
  bool in_bounds : 1 = false;
  bool disjoint : 1 = false;
  bool is_cleanup : 1 = false;  // LandingPad.
  bool is_added_base : 1 =
      false;  // The base that the rewrite made for `origin`, or a version of it.
  Suffix suffix = Suffix::None;
  NameId name;  // As written, so `%5` has the name "5". May be absent.
  TypeId type = types::void_type;
  BlockId block;  // Absent for a parameter, and for an instruction that was removed.
  Range operands;
  Range targets;
  TypeId element_type;  // What an Alloca holds; what a GetElementPtr indexes.
  CallId call;          // Call, Invoke.
  AnnotationsId annotations;
  std::uint32_t base_index = 0;  // GcRelocate: places in the statepoint's "gc-live" list.
  std::uint32_t derived_index = 0;
  Position position;
  ValueId origin;  // The value of the input that this one stands for; at first, itself.

  std::uint64_t alignment() const { return std::uint64_t{1} << log2_alignment; }
  bool is_call() const { return opcode == Opcode::Call || opcode == Opcode::Invoke; }
  bool is_terminator() const { return opcode >= Opcode::Invoke; }
};

// A call's operands by their roles.
struct CallOperands {
  ValueId callee;
  std::span<const ValueId> arguments;
  std::span<const ValueId> deopt;
  std::span<const ValueId> transition;
  std::span<const ValueId> live;
};

}  // namespace rootwalk::ir
