// The DAG's operations, and a table with a row for each.
//
// All but Packed belong to no machine. Each works on values that fit a register (isel/parts.h), and
// means just what is said here; a target whose instruction does otherwise must make up the
// difference. The builder and the combiner count on three promises that not every machine keeps for
// free: a shift counts modulo the width, FloatToInt has one answer for all that is out of range,
// and other threads see a Store only after the loads and stores before it.
//
// `size`, `id`, `value`, `predicate`, `reg` and `held_in` are members of the node (dag.h).
//
// To add an operation, add its enumerator, anywhere. The compiler then asks for its row here, and
// for its row in each target's table of patterns.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "ir/containers.h"

namespace rootwalk::isel {

// clang-format off
enum class Op : std::uint8_t {
  // Leaves.
  EntryToken,    // Where the chain starts.
  Constant,      // `value`: an integer, sign-extended from its kind, or floating-point bits
  Symbol,        // the address of symbol `id`, plus `value`
  FrameAddress,  // the address of slot `id`, plus `value`
  CopyFromReg,   // virtual register `held_in`, which another DAG or a statepoint wrote

  // Integers. A shift or a rotation counts modulo the width.
  Add, Sub, Mul, And, Or, Xor, Shl, LShr, AShr, RotateLeft, UDiv, SDiv, URem, SRem,
  MulHighUnsigned, MulHighSigned,  // the upper half of the whole product
  ByteSwap,
  LowestBit, HighestBit,           // the index of that set bit; anything, if there is none
  Compare,                         // 1 if `predicate` holds of its inputs, and otherwise 0
  Select,                          // condition, if true, if false; of integers or references

  // Floating point.
  FAdd, FSub, FMul, FDiv, FSqrt,
  FMin, FMax,  // `a < b ? a : b` and `a > b ? a : b`, so with a NaN they give b
  FAnd, FXor,  // on the numbers' bits, to clear or flip a sign

  // Conversions.
  Truncate,                // I64 to I32
  ZeroExtend, SignExtend,  // from the low `size` bytes
  Copy,                    // Also turns a reference into an integer, or back.
  Bitcast,                 // the same bits, in the other bank of registers
  IntToFloat,              // from a signed integer
  FloatToInt,              // to a signed one, toward zero; out of range gives the most negative
  FloatToFloat,
  ToGeneric, FromGeneric,  // an address, from or to address space `size`

  // Vectors of 16 bytes.
  Packed,      // the target's instruction `id`, on lanes of `size` bytes, with the immediate `value`
  JoinHalves,  // the vector of the low 8 bytes of each input
  HighHalf,    // a vector's high 8 bytes

  // Memory.
  OutgoingAddress,  // of the stack argument at offset `value`
  Load,             // address; `size` bytes, zero-extended
  OrderedLoad,      // The same, but volatile or atomic: it is done before what follows it.
  Store,            // value, address; `size` bytes. It is done after what comes before it.
  Fence,            // Every load and store before it is done before any after it.
  Barrier,          // The same, but a store before it may be seen late by other threads.
  // These four are a Fence too. Each gives the `size` bytes that were at the address.
  Exchange,         // value, address
  ExchangeAdd,      // value, address
  CompareExchange,  // expected, new, address
  AtomicUpdate,     // operand, address; any other ir::Update, which is `value`. Gives an integer.
  TokenFactor,      // Joins several chains.

  // The stack.
  GrowStack,        // bytes; gives the address of the new room
  SaveStack,        // gives the stack pointer
  RestoreStack,     // what SaveStack gave

  // Calls and control.
  Entry,            // Stands for being called. Its Results are the parameters in registers.
  Call, TailCall,   // the operands of call `id` of the machine function
  Result,           // What its input, a Call or the Entry, leaves in `reg`.
  TransitionStart,  // the "gc-transition" values; glued before the call,
  TransitionEnd,    // and after it
  Return,           // the results
  Branch,           // condition; if it holds, to the IR branch's successor `value`
  Trap, Breakpoint, Pause, Unreachable,

  // Calls that pass named parameters, as PTX's do. A parameter's name is that of symbol `id`.
  CallStart, CallEnd,  // of call `id`. Each node from the one to the other is glued to the last.
  DeclareParameter,    // `value` bytes, aligned to `size`; or if that is 0, one number of that size
  StoreParameter,      // value; `size` bytes, at offset `value`
  LoadParameter,       // `size` bytes, from offset `value`
  Builtin,             // arguments; what the target does in place of a call of symbol `id`

  Glued,  // An instruction that matching adds before another, as a compare is before its branch.
};
// clang-format on

struct OpInfo {
  enum Flag : std::uint8_t {
    leaf = 1 << 0,            // Has no inputs, and is the same on both sides of a call.
    no_instruction = 1 << 1,  // Is never matched or scheduled.
    effect = 1 << 2,          // Goes on the chain, and stays even if nothing uses it.
    terminator = 1 << 3,      // Leaves the block.
    commutes = 1 << 4,        // Its two inputs can be exchanged.
    shifts = 1 << 5,          // Its second input is a count of bits.
    divides = 1 << 6,         // Gives a quotient or a remainder of integers.
    bitwise = 1 << 7,         // Each bit of the result is made from that bit of the inputs.
  };

  std::string_view name;
  unsigned flags = 0;

  constexpr bool has(unsigned any_of) const { return (flags & any_of) != 0; }
};

constexpr std::optional<OpInfo> op_row(Op op) {
  using Row = OpInfo;
  using enum Op;
  using enum Row::Flag;
  // clang-format off
  switch (op) {
    case EntryToken:      return Row{"EntryToken",    leaf | no_instruction};
    case Constant:        return Row{"Constant",      leaf | no_instruction};
    case Symbol:          return Row{"Symbol",        leaf | no_instruction};
    case FrameAddress:    return Row{"FrameAddress",  leaf | no_instruction};
    case CopyFromReg:     return Row{"CopyFromReg",   leaf | no_instruction};

    case Add:             return Row{"add",           commutes};
    case Sub:             return Row{"sub"};
    case Mul:             return Row{"mul",           commutes};
    case And:             return Row{"and",           commutes | bitwise};
    case Or:              return Row{"or",            commutes | bitwise};
    case Xor:             return Row{"xor",           commutes | bitwise};
    case Shl:             return Row{"shl",           shifts};
    case LShr:            return Row{"lshr",          shifts};
    case AShr:            return Row{"ashr",          shifts};
    case RotateLeft:      return Row{"rotl",          shifts};
    case UDiv:            return Row{"udiv",          divides};
    case SDiv:            return Row{"sdiv",          divides};
    case URem:            return Row{"urem",          divides};
    case SRem:            return Row{"srem",          divides};
    case MulHighUnsigned: return Row{"mulhu"};
    case MulHighSigned:   return Row{"mulhs"};
    case ByteSwap:        return Row{"bswap"};
    case LowestBit:       return Row{"lowest_bit"};
    case HighestBit:      return Row{"highest_bit"};
    case Compare:         return Row{"compare"};
    case Select:          return Row{"select"};

    case FAdd:            return Row{"fadd",          commutes};
    case FSub:            return Row{"fsub"};
    case FMul:            return Row{"fmul",          commutes};
    case FDiv:            return Row{"fdiv"};
    case FSqrt:           return Row{"fsqrt"};
    case FMin:            return Row{"fmin"};
    case FMax:            return Row{"fmax"};
    case FAnd:            return Row{"fand"};
    case FXor:            return Row{"fxor"};

    case Truncate:        return Row{"truncate"};
    case ZeroExtend:      return Row{"zero_extend"};
    case SignExtend:      return Row{"sign_extend"};
    case Copy:            return Row{"copy"};
    case Bitcast:         return Row{"bitcast"};
    case IntToFloat:      return Row{"int_to_fp"};
    case FloatToInt:      return Row{"fp_to_int"};
    case FloatToFloat:    return Row{"fp_to_fp"};
    case ToGeneric:       return Row{"to_generic"};
    case FromGeneric:     return Row{"from_generic"};

    case Packed:          return Row{"packed"};
    case JoinHalves:      return Row{"join_halves"};
    case HighHalf:        return Row{"high_half"};

    case OutgoingAddress: return Row{"OutgoingAddress"};
    case Load:            return Row{"load"};
    case OrderedLoad:     return Row{"load",          effect};
    case Store:           return Row{"store",         effect};
    case Fence:           return Row{"fence",         effect};
    case Barrier:         return Row{"barrier",       effect};
    case Exchange:        return Row{"atomic_swap",   effect};
    case ExchangeAdd:     return Row{"atomic_add",    effect};
    case CompareExchange: return Row{"cmpxchg",       effect};
    case AtomicUpdate:    return Row{"atomicrmw",     effect};
    case TokenFactor:     return Row{"TokenFactor",   no_instruction};

    case GrowStack:       return Row{"growstack",     effect};
    case SaveStack:       return Row{"savestack",     effect};
    case RestoreStack:    return Row{"restorestack",  effect};

    case Entry:           return Row{"entry",         effect};
    case Call:            return Row{"call",          effect};
    case TailCall:        return Row{"tailcall",      effect | terminator};
    case Result:          return Row{"result",        no_instruction};
    case TransitionStart:
    case TransitionEnd:   return Row{"GC_TRANSITION", effect};
    case Return:          return Row{"ret",           effect | terminator};
    case Branch:          return Row{"branch",        effect | terminator};
    case Trap:            return Row{"trap",          effect};
    case Breakpoint:      return Row{"breakpoint",    effect};
    case Pause:           return Row{"pause",         effect};
    case Unreachable:     return Row{"unreachable",   effect | terminator};

    case CallStart:        return Row{"callseq_start", effect};
    case CallEnd:          return Row{"callseq_end",   effect};
    case DeclareParameter: return Row{"declare",       effect};
    case StoreParameter:   return Row{"store_param",   effect};
    case LoadParameter:    return Row{"load_param",    effect};
    case Builtin:          return Row{"builtin",       effect};

    case Glued:           return Row{"glued"};
  }
  // clang-format on
  return std::nullopt;
}

inline constexpr EnumTable<op_row> ops;
constexpr const OpInfo& info(Op op) { return ops[op]; }

}  // namespace rootwalk::isel
