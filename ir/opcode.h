// What each IR opcode is, as one row of a table: how it is written, what it does besides giving a
// result, and which of its operands carry a pointer into that result. Code elsewhere asks the row,
// as in `info(opcode).has(OpcodeInfo::divides)`, when it means a whole kind of operation.
//
// To add an opcode, add its enumerator, anywhere. The compiler then asks for its row, and for a
// case in each switch that needs one. The conditions of comparisons, and the orderings and updates
// of atomic accesses, have their tables at the end of the file.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "ir/containers.h"

namespace rootwalk::ir {

// clang-format off
enum class Opcode : std::uint8_t {
  Parameter,
  Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor,
  FAdd, FSub, FMul, FDiv, FRem, FNeg,
  Trunc, ZExt, SExt, FPTrunc, FPExt, FPToUI, FPToSI, UIToFP, SIToFP,
  PtrToInt, IntToPtr, BitCast, AddrSpaceCast,
  ICmp, FCmp, Select, Freeze, Phi,
  Alloca, Load, Store, Fence, AtomicRmw, CmpXchg, GetElementPtr,
  ExtractElement, InsertElement, ShuffleVector, ExtractValue, InsertValue,
  Call, GcResult, GcRelocate, LandingPad,
  Invoke, Jump, Branch, Switch, Return, Resume, Unreachable,
};
// clang-format on

// An instruction's *form* is the operands that it has and the way that it is written. The parser,
// the printer and the verifier switch on this, so to them `add` and `fmul` are one case.
enum class Form : std::uint8_t {
  Parameter,
  Unary,           // a
  Binary,          // a, b
  Cast,            // a
  Compare,         // a, b
  Select,          // condition, if true, if false
  Freeze,          // a
  Phi,             // operand i arrives from target i, once for each edge
  Alloca,          // count (always present)
  Load,            // address
  Store,           // value, address
  Fence,           // none
  AtomicRmw,       // address, value; gives what was at the address
  CmpXchg,         // address, expected, new; gives what was there, and whether it was expected
  GetElementPtr,   // address, indices...
  ExtractElement,  // vector, index
  InsertElement,   // vector, element, index
  ShuffleVector,   // vector, vector, constant mask
  ExtractValue,    // aggregate, constant i32 indices...
  InsertValue,     // aggregate, member, constant i32 indices...
  Call,            // see struct Call; an invoke's targets: normal, unwind
  GcResult,        // token
  GcRelocate,      // token; see `Value::base_index`
  LandingPad,      // clauses: a pointer is a `catch`, an array a `filter`
  Jump,            // targets: one
  Branch,          // condition; targets: if true, if false
  Switch,          // value, cases...; targets: default, cases...
  Return,          // none or one
  Resume,          // exception
  Unreachable,     // none
};

// How a pointer in an operand, or an address held as an integer, gets into the result.
// ir/pointer_flow.h answers this for any one instruction.
enum class FlowKind : std::uint8_t {
  None,        // It doesn't: there is no result, or only a truth value or a count.
  Source,      // The result may be a pointer, but is not made from an operand: `load`.
  Same,        // Unchanged: `freeze`, `bitcast`.
  Offset,      // Moved within its object, perhaps by nothing: `getelementptr`, `llvm.ptrmask`.
  Base,        // Moved back to the start of its object: `gc.get.pointer.base`.
  Choice,      // The result is one of several operands: `phi`, `select`.
  Lanes,       // Put into a vector, taken out, or moved to another lane.
  Members,     // Put into a struct or array, or taken out.
  Relocation,  // The operand is a token. The pointer is among its statepoint's "gc-live" values.
  CallResult,  // The operand is a token. The pointer is what its statepoint's callee returned.
  Converted,   // To or from an integer, or to another address space.
  // The rest work on numbers, and say how much is left of an address that is held in one.
  Masked,      // Some bits are set or cleared, and the others stay: `and`, `or`.
  Arithmetic,  // It is changed as programs change addresses and then change them back: `add`.
  Scrambled,   // The result depends on it, but is unlikely to be an address again: `mul`, `fadd`.
};

// Which of an instruction's operands, or of an intrinsic's arguments, flow into the result.
enum class Carriers : std::uint8_t { None, First, FirstTwo, AllButFirst, All };

// A column of this table and of the intrinsics'. It has no default, so no row can leave it out.
struct PointerRule {
  constexpr PointerRule(FlowKind flow, Carriers operands) : how(flow), carriers(operands) {}

  FlowKind how;
  Carriers carriers;
};
inline constexpr PointerRule no_pointer{FlowKind::None, Carriers::None};
inline constexpr PointerRule new_pointer{FlowKind::Source, Carriers::None};

// What an operand or a result must be. A vector of such things will do too.
enum class Takes : std::uint8_t { Anything, Integers, Floats, Pointers, IntegersOrPointers };

struct OpcodeInfo {
  enum Flag : std::uint16_t {
    terminator = 1 << 0,  // Ends its block.
    reads = 1 << 1,       // May read memory.
    writes = 1 << 2,      // May write memory.
    divides = 1 << 3,     // Divides integers, and so may trap.
    narrows = 1 << 4,     // A cast that must give fewer bits than it takes,
    widens = 1 << 5,      // or more.
    // The words that it can be written with.
    nuw = 1 << 6,
    nsw = 1 << 7,
    exact = 1 << 8,
    disjoint = 1 << 9,
    inbounds = 1 << 10,
    align = 1 << 11,
  };

  std::string_view name;
  Form form;
  unsigned flags;
  PointerRule pointers;
  Takes takes = Takes::Anything;  // Of a Unary, Binary, Cast or Compare.
  Takes gives = Takes::Anything;  // Of a Cast.

  constexpr bool has(unsigned any_of) const { return (flags & any_of) != 0; }
  constexpr bool casts(Takes from, Takes to) const {
    return form == Form::Cast && takes == from && gives == to;
  }
  constexpr bool makes_pointer_an_integer() const {
    return casts(Takes::Pointers, Takes::Integers);
  }
  constexpr bool makes_integer_a_pointer() const { return casts(Takes::Integers, Takes::Pointers); }
};

constexpr std::optional<OpcodeInfo> opcode_row(Opcode opcode) {
  using Row = OpcodeInfo;
  using enum Opcode;
  using enum Row::Flag;
  using enum Takes;
  constexpr PointerRule masked{FlowKind::Masked, Carriers::All};
  constexpr PointerRule from_any{FlowKind::Arithmetic, Carriers::All};
  // `p - 8` is still an address, but `8 - p` and `1 << p` are not.
  constexpr PointerRule from_first{FlowKind::Arithmetic, Carriers::First};
  constexpr PointerRule scrambled{FlowKind::Scrambled, Carriers::All};
  constexpr PointerRule converted{FlowKind::Converted, Carriers::First};
  constexpr PointerRule same{FlowKind::Same, Carriers::First};
  const auto binary = [](std::string_view name, Takes takes, unsigned flags, PointerRule pointers) {
    return Row{name, Form::Binary, flags, pointers, takes};
  };
  const auto cast = [](std::string_view name, Takes takes, Takes gives, unsigned flags,
                       PointerRule pointers) {
    return Row{name, Form::Cast, flags, pointers, takes, gives};
  };

  // clang-format off
  switch (opcode) {
    case Add:  return binary("add",  Integers, nuw | nsw,       from_any);
    case Sub:  return binary("sub",  Integers, nuw | nsw,       from_first);
    case Mul:  return binary("mul",  Integers, nuw | nsw,       scrambled);
    case UDiv: return binary("udiv", Integers, divides | exact, scrambled);
    case SDiv: return binary("sdiv", Integers, divides | exact, scrambled);
    case URem: return binary("urem", Integers, divides,         scrambled);
    case SRem: return binary("srem", Integers, divides,         scrambled);
    case Shl:  return binary("shl",  Integers, nuw | nsw,       from_first);
    case LShr: return binary("lshr", Integers, exact,           from_first);
    case AShr: return binary("ashr", Integers, exact,           from_first);
    case And:  return binary("and",  Integers, 0,               masked);
    case Or:   return binary("or",   Integers, disjoint,        masked);
    case Xor:  return binary("xor",  Integers, 0,               from_any);
    case FAdd: return binary("fadd", Floats,   0,               scrambled);
    case FSub: return binary("fsub", Floats,   0,               scrambled);
    case FMul: return binary("fmul", Floats,   0,               scrambled);
    case FDiv: return binary("fdiv", Floats,   0,               scrambled);
    case FRem: return binary("frem", Floats,   0,               scrambled);

    case Trunc:    return cast("trunc",    Integers, Integers, narrows | nuw | nsw, from_first);
    case ZExt:     return cast("zext",     Integers, Integers, widens,              from_first);
    case SExt:     return cast("sext",     Integers, Integers, widens,              from_first);
    case FPTrunc:  return cast("fptrunc",  Floats,   Floats,   narrows,             scrambled);
    case FPExt:    return cast("fpext",    Floats,   Floats,   widens,              scrambled);
    case FPToUI:   return cast("fptoui",   Floats,   Integers, 0,                   scrambled);
    case FPToSI:   return cast("fptosi",   Floats,   Integers, 0,                   scrambled);
    case UIToFP:   return cast("uitofp",   Integers, Floats,   0,                   scrambled);
    case SIToFP:   return cast("sitofp",   Integers, Floats,   0,                   scrambled);
    case PtrToInt: return cast("ptrtoint", Pointers, Integers, 0,                   converted);
    case IntToPtr: return cast("inttoptr", Integers, Pointers, 0,                   converted);
    case AddrSpaceCast: return cast("addrspacecast", Pointers, Pointers, 0,         converted);
    case BitCast:  return Row{"bitcast", Form::Cast, 0, same};

    case FNeg:   return Row{"fneg",   Form::Unary,   0, scrambled,  Floats};
    case ICmp:   return Row{"icmp",   Form::Compare, 0, no_pointer, IntegersOrPointers};
    case FCmp:   return Row{"fcmp",   Form::Compare, 0, no_pointer, Floats};
    case Select: return Row{"select", Form::Select,  0, {FlowKind::Choice, Carriers::AllButFirst}};
    case Phi:    return Row{"phi",    Form::Phi,     0, {FlowKind::Choice, Carriers::All}};
    case Freeze: return Row{"freeze", Form::Freeze,  0, same};

    case Parameter: return Row{"parameter", Form::Parameter, 0,              new_pointer};
    case Alloca:    return Row{"alloca",    Form::Alloca,    align,          new_pointer};
    case Load:      return Row{"load",      Form::Load,      reads | align,  new_pointer};
    case Store:     return Row{"store",     Form::Store,     writes | align, no_pointer};
    case Fence:     return Row{"fence",     Form::Fence,     reads | writes, no_pointer};
    case AtomicRmw: return Row{"atomicrmw", Form::AtomicRmw, reads | writes | align, new_pointer};
    case CmpXchg:   return Row{"cmpxchg",   Form::CmpXchg,   reads | writes | align, new_pointer};
    case GetElementPtr:
      return Row{"getelementptr", Form::GetElementPtr, inbounds | nuw,
                 {FlowKind::Offset, Carriers::First}};

    case ExtractElement:
      return Row{"extractelement", Form::ExtractElement, 0, {FlowKind::Lanes, Carriers::First}};
    case InsertElement:
      return Row{"insertelement", Form::InsertElement, 0, {FlowKind::Lanes, Carriers::FirstTwo}};
    case ShuffleVector:
      return Row{"shufflevector", Form::ShuffleVector, 0, {FlowKind::Lanes, Carriers::FirstTwo}};
    case ExtractValue:
      return Row{"extractvalue", Form::ExtractValue, 0, {FlowKind::Members, Carriers::First}};
    case InsertValue:
      return Row{"insertvalue", Form::InsertValue, 0, {FlowKind::Members, Carriers::FirstTwo}};
    case GcResult:
      return Row{"gc.result", Form::GcResult, 0, {FlowKind::CallResult, Carriers::First}};
    case GcRelocate:
      return Row{"gc.relocate", Form::GcRelocate, 0, {FlowKind::Relocation, Carriers::First}};

    case Call:        return Row{"call",   Form::Call, reads | writes,              new_pointer};
    case Invoke:      return Row{"invoke", Form::Call, reads | writes | terminator, new_pointer};
    case LandingPad:  return Row{"landingpad",  Form::LandingPad,  0,               new_pointer};
    case Jump:        return Row{"br",          Form::Jump,        terminator,      no_pointer};
    case Branch:      return Row{"br",          Form::Branch,      terminator,      no_pointer};
    case Switch:      return Row{"switch",      Form::Switch,      terminator,      no_pointer};
    case Return:      return Row{"ret",         Form::Return,      terminator,      no_pointer};
    case Resume:      return Row{"resume",      Form::Resume,      terminator,      no_pointer};
    case Unreachable: return Row{"unreachable", Form::Unreachable, terminator,      no_pointer};
  }
  // clang-format on
  return std::nullopt;
}

inline constexpr EnumTable<opcode_row> opcodes;
constexpr const OpcodeInfo& info(Opcode opcode) { return opcodes[opcode]; }

// The condition of an `icmp` or an `fcmp`. If an operand of `fcmp` is a NaN, the conditions that
// start with O (ordered) are false, and those with U (unordered) are true. Four of the latter are
// spelled as `icmp`'s unsigned conditions are, so their enumerators start with Fu.
// clang-format off
enum class Predicate : std::uint8_t {
  Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle,
  False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Ueq, Fugt, Fuge, Fult, Fule, Une, Uno, True,
};
// clang-format on

struct PredicateInfo {
  enum class Compares : std::uint8_t { Bits, Signed, Floats };

  std::string_view name;
  Compares compares;
  Predicate swapped;      // Gives the same answer with the operands exchanged: `sgt` for `slt`.
  Predicate inverse;      // Gives the opposite answer: `sge` for `slt`.
  Predicate as_unsigned;  // `ult` for `slt`. A condition that is not signed gives itself.

  constexpr bool is_signed() const { return compares == Compares::Signed; }
  constexpr bool is_floating() const { return compares == Compares::Floats; }
};

constexpr std::optional<PredicateInfo> predicate_row(Predicate predicate) {
  using Row = PredicateInfo;
  using enum Predicate;
  using enum Row::Compares;
  // clang-format off
  switch (predicate) {
    case Eq:    return Row{"eq",    Bits,   Eq,    Ne,    Eq};
    case Ne:    return Row{"ne",    Bits,   Ne,    Eq,    Ne};
    case Ugt:   return Row{"ugt",   Bits,   Ult,   Ule,   Ugt};
    case Uge:   return Row{"uge",   Bits,   Ule,   Ult,   Uge};
    case Ult:   return Row{"ult",   Bits,   Ugt,   Uge,   Ult};
    case Ule:   return Row{"ule",   Bits,   Uge,   Ugt,   Ule};
    case Sgt:   return Row{"sgt",   Signed, Slt,   Sle,   Ugt};
    case Sge:   return Row{"sge",   Signed, Sle,   Slt,   Uge};
    case Slt:   return Row{"slt",   Signed, Sgt,   Sge,   Ult};
    case Sle:   return Row{"sle",   Signed, Sge,   Sgt,   Ule};
    case False: return Row{"false", Floats, False, True,  False};
    case Oeq:   return Row{"oeq",   Floats, Oeq,   Une,   Oeq};
    case Ogt:   return Row{"ogt",   Floats, Olt,   Fule,  Ogt};
    case Oge:   return Row{"oge",   Floats, Ole,   Fult,  Oge};
    case Olt:   return Row{"olt",   Floats, Ogt,   Fuge,  Olt};
    case Ole:   return Row{"ole",   Floats, Oge,   Fugt,  Ole};
    case One:   return Row{"one",   Floats, One,   Ueq,   One};
    case Ord:   return Row{"ord",   Floats, Ord,   Uno,   Ord};
    case Ueq:   return Row{"ueq",   Floats, Ueq,   One,   Ueq};
    case Fugt:  return Row{"ugt",   Floats, Fult,  Ole,   Fugt};
    case Fuge:  return Row{"uge",   Floats, Fule,  Olt,   Fuge};
    case Fult:  return Row{"ult",   Floats, Fugt,  Oge,   Fult};
    case Fule:  return Row{"ule",   Floats, Fuge,  Ogt,   Fule};
    case Une:   return Row{"une",   Floats, Une,   Oeq,   Une};
    case Uno:   return Row{"uno",   Floats, Uno,   Ord,   Uno};
    case True:  return Row{"true",  Floats, True,  False, True};
  }
  // clang-format on
  return std::nullopt;
}

inline constexpr EnumTable<predicate_row> predicates;
constexpr const PredicateInfo& info(Predicate predicate) { return predicates[predicate]; }

// What an access to memory, or a fence, promises to other threads.
enum class Ordering : std::uint8_t {
  NotAtomic,
  Unordered,  // Only that the access is not torn.
  Monotonic,
  Acquire,
  Release,
  AcquireRelease,
  SequentiallyConsistent,
};

struct OrderingInfo {
  std::string_view name;
  bool is_ordered;  // All threads see such accesses in one order, so none may be dropped or moved.
  bool on_load;     // Whether a load can have it,
  bool on_store;    // a store,
  bool on_fence;    // or a fence.
};

constexpr std::optional<OrderingInfo> ordering_row(Ordering ordering) {
  using Row = OrderingInfo;
  using enum Ordering;
  // clang-format off
  switch (ordering) {
    case NotAtomic:              return Row{"",          false, true,  true,  false};
    case Unordered:              return Row{"unordered", false, true,  true,  false};
    case Monotonic:              return Row{"monotonic", true,  true,  true,  false};
    case Acquire:                return Row{"acquire",   true,  true,  false, true};
    case Release:                return Row{"release",   true,  false, true,  true};
    case AcquireRelease:         return Row{"acq_rel",   true,  false, false, true};
    case SequentiallyConsistent: return Row{"seq_cst",   true,  true,  true,  true};
  }
  // clang-format on
  return std::nullopt;
}

inline constexpr EnumTable<ordering_row> orderings;
constexpr const OrderingInfo& info(Ordering ordering) { return orderings[ordering]; }
constexpr bool is_atomic(Ordering ordering) { return ordering != Ordering::NotAtomic; }
constexpr bool is_ordered(Ordering ordering) { return info(ordering).is_ordered; }

// What an `atomicrmw` stores, given the `old` contents and its operand `x`.
// clang-format off
enum class Update : std::uint8_t {
  Exchange,  // x
  Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin,
  IncrementWrapping,  // old >= x ? 0 : old + 1. These four are unsigned.
  DecrementWrapping,  // old == 0 || old > x ? x : old - 1
  SubIfEnough,        // old >= x ? old - x : old
  SubSaturating,      // old >= x ? old - x : 0
  FAdd, FSub,
  FMax, FMin,  // If one of the two is a NaN, the other.
};
// clang-format on

struct UpdateInfo {
  std::string_view name;
  Takes takes;
};

constexpr std::optional<UpdateInfo> update_row(Update update) {
  using Row = UpdateInfo;
  using enum Update;
  using enum Takes;
  // clang-format off
  switch (update) {
    case Exchange:          return Row{"xchg",      Anything};
    case Add:               return Row{"add",       Integers};
    case Sub:               return Row{"sub",       Integers};
    case And:               return Row{"and",       Integers};
    case Nand:              return Row{"nand",      Integers};
    case Or:                return Row{"or",        Integers};
    case Xor:               return Row{"xor",       Integers};
    case Max:               return Row{"max",       Integers};
    case Min:               return Row{"min",       Integers};
    case UMax:              return Row{"umax",      Integers};
    case UMin:              return Row{"umin",      Integers};
    case IncrementWrapping: return Row{"uinc_wrap", Integers};
    case DecrementWrapping: return Row{"udec_wrap", Integers};
    case SubIfEnough:       return Row{"usub_cond", Integers};
    case SubSaturating:     return Row{"usub_sat",  Integers};
    case FAdd:              return Row{"fadd",      Floats};
    case FSub:              return Row{"fsub",      Floats};
    case FMax:              return Row{"fmax",      Floats};
    case FMin:              return Row{"fmin",      Floats};
  }
  // clang-format on
  return std::nullopt;
}

inline constexpr EnumTable<update_row> updates;
constexpr const UpdateInfo& info(Update update) { return updates[update]; }

}  // namespace rootwalk::ir
