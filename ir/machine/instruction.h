// Machine instructions: x86-64 operations on virtual registers.
//
// An instruction lists its results first, then its sources. Its *last source* may be an immediate
// or a memory operand in place of a register; the registers of an address come at the end of the
// list, marked Base and Index. Allocation fills in a real register beside each virtual one and adds
// moves, so the same form serves before and after.
#pragma once

#include <cstdint>

#include "ir/constant.h"
#include "ir/id.h"
#include "ir/machine/register.h"

namespace rootwalk::machine {

using VirtualId = Id<struct VirtualTag>;
using SlotId = Id<struct SlotTag>;
using SymbolId = Id<struct SymbolTag>;
using CallId = Id<struct CallTag>;

// `d` is the result, `a` a register source, `x` a register, memory or immediate, and `m` memory.
// "Tied" means that `a` has role Tied: x86 overwrites it with the result. Only Compare, Test and
// FloatCompare leave flags that are read; only moves and Lea come between them and the reader.
enum class Opcode : std::uint8_t {
  // Moves. Allocation adds Move, Spill, Reload and Materialize; none of these may change flags
  // that are about to be read.
  Copy,         // d = a, of one bank. No code if they share a register.
  Move,         // The same, where d and a are one virtual register; banks may not differ.
  Spill,        // m = a, in `size` bytes
  Reload,       // d = m, in d's own size, zero-extended
  Materialize,  // d = the constant that d stands for; see Recipe
  MoveBits,     // d = a, from one bank to the other

  Load,        // d = m: 4 or 8 bytes, or 16 to an SSE register, with any alignment
  Store,       // m = a or immediate: 1, 2, 4, 8 or 16 bytes
  ZeroExtend,  // d = the low `source_size` bytes (1, 2 or 4) of a register or memory
  SignExtend,  // The same.
  Lea,         // d = the address of m

  // d = a op x, tied. With no result, m = m op (a or immediate), in 1, 2, 4 or 8 bytes.
  Add,  // Not tied unless x is memory: it becomes `lea` where d is neither source.
  Sub,  // With size 16 these five, and FloatAdd to FloatDivide, work on SSE registers, tied,
  And,  // in lanes of `source_size` bytes.
  Or,
  Xor,
  Multiply,  // Not tied if x is an immediate.
  // d = a op (immediate, or a register fixed to rcx), tied.
  ShiftLeft,
  ShiftRight,
  ShiftRightSigned,
  RotateLeft,
  // d = op a, tied.
  Negate,
  Not,
  ByteSwap,
  // d = the place of a's lowest or highest set bit; anything if there is none.
  ScanForward,
  ScanReverse,
  // d = a op b, with a in rax and d in rax or rdx. The other of the two is destroyed, and b is in
  // neither. The divisions begin by extending rax into rdx.
  MultiplyWide,
  MultiplyWideSigned,
  Divide,
  DivideSigned,

  Compare,          // flags = a - x, or m - immediate, in 1, 2, 4 or 8 bytes
  Test,             // flags = a & (register or immediate)
  SetIf,            // d = condition ? 1 : 0, in all of d
  ConditionalMove,  // d = condition ? b : a, tied

  // `size` 4 is float, and 8 is double. d = a op (register or memory), tied.
  FloatAdd,
  FloatSub,
  FloatMultiply,
  FloatDivide,
  FloatAnd,  // These two take registers only.
  FloatXor,
  FloatSqrt,     // d = sqrt a, tied
  FloatCompare,  // flags = a against a register or memory (`ucomisd`)
  // d = a, converted from `source_size` bytes to `size`. Integers are signed; rounds toward zero.
  IntegerToFloat,
  FloatToInteger,
  FloatToFloat,
  JoinHalves,  // d = the low 8 bytes of a, then those of b, tied (`punpcklqdq`)
  HighHalf,    // d = the high 8 bytes of a (`pshufd`)

  Entry,         // Defines the parameters that arrive in registers. No code.
  Prologue,      // Builds the frame; added by frame layout.
  LandingPad,    // Defines the exception (rax) and its selector (rdx). No code.
  Call,          // See struct Call.
  Transition,    // Where a GC transition starts (immediate 0) or ends (1): a one-byte nop.
  Fence,         // `mfence`
  GrowStack,     // rsp -= a, a multiple of 16; d = rsp + the frame's outgoing bytes
  SaveStack,     // d = rsp
  RestoreStack,  // rsp = a
  Trap,          // `ud2`
  Breakpoint,    // `int3`

  // Terminators.
  Jump,         // To successor 0. After an invoke's Call, successor 1 is its landing pad.
  Branch,       // To successor 0 if the condition holds, and otherwise to successor 1.
  JumpTable,    // To the successor that entry a (8 bytes, in range) of table `immediate` names.
  Return,       // Takes down the frame, if the block has one. Its sources are the results.
  TailCall,     // Takes down the frame likewise, and jumps; see struct Call.
  Unreachable,  // `ud2`
};

constexpr bool destroys_rax_and_rdx(Opcode opcode) {
  return opcode >= Opcode::MultiplyWide && opcode <= Opcode::DivideSigned;
}

constexpr bool has_condition(Opcode opcode) {
  return opcode == Opcode::SetIf || opcode == Opcode::ConditionalMove || opcode == Opcode::Branch;
}

// In the order of their encodings, so that flipping the low bit negates one.
// clang-format off
enum class Condition : std::uint8_t {
  Overflow, NoOverflow, Below, AboveOrEqual, Equal, NotEqual, BelowOrEqual, Above,
  Sign, NoSign, Parity, NoParity, Less, GreaterOrEqual, LessOrEqual, Greater,
};
// clang-format on

constexpr Condition negated(Condition condition) {
  return static_cast<Condition>(static_cast<unsigned>(condition) ^ 1);
}

enum class Role : std::uint8_t {
  Result,
  Source,
  Tied,
  Base,
  Index,
  Callee,  // Of a call through a register.
  // What a statepoint records. A reference in one of these is updated in place by the collector.
  InSlot,     // Must be in its home slot.
  Preserved,  // In a callee-saved register or its slot.
  Anywhere,   // In any register or its slot; needed only as the call begins.
};

struct Operand {
  VirtualId value;
  Role role = Role::Source;
  // Before allocation, the register that the instruction demands, if any. Afterwards, the register
  // that holds the value, or None for a statepoint's operand that is in its slot.
  Register reg = Register::None;
};

enum class AddressKind : std::uint8_t {
  None,
  Registers,  // base + index * scale + offset; it has a base, an index or both
  Slot,       // slot `id` + index * scale + offset; the index is optional
  Symbol,     // symbol `id` + offset, which this module defines
  Literal,    // entry `id` of the function's literals
  Outgoing,   // rsp + offset: an argument of the next call
};

struct Address {
  AddressKind kind = AddressKind::None;
  std::uint8_t scale = 1;
  std::int32_t offset = 0;
  std::uint32_t id = 0;
};

struct Instruction {
  Opcode opcode = Opcode::Unreachable;
  std::uint8_t size = 8;  // In bytes. An integer in a register is 4 or 8.
  std::uint8_t source_size = 0;
  Condition condition = Condition::Equal;
  bool has_immediate = false;
  std::int32_t immediate = 0;
  Address address;
  Range operands;
  CallId call;
  ir::ValueId origin;  // The IR instruction that it is part of; for a move, the value moved.

  bool has_memory() const { return address.kind != AddressKind::None; }
  bool is_terminator() const { return opcode >= Opcode::Jump; }
};

}  // namespace rootwalk::machine
