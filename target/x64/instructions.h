// The x86-64 instructions of machine IR, and the one table that says what each of them is.
//
// A row of the table has an instruction's name in listings, its *form*, its mnemonic, its flags and
// the registers that it destroys. Take this one:
//
//     case Sub: return Row{"sub", Form::Binary, "sub", tied | writes_memory};
//
// Its form says that `v3 = sub v1, v2` becomes the one instruction `sub v3, v2`. `tied` tells
// the selectors that this overwrites v1, and `writes_memory` tells the root checker what
// `sub [slot0], v2` does to the frame.
//
// To add an instruction, add its opcode and its row. Only if no form fits does it also need a new
// form, with a case in assembly.cpp.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "ir/containers.h"
#include "ir/machine.h"
#include "target/x64/registers.h"

namespace rootwalk::machine {

// In the comments of this file, `d` is the result, `a` and `b` are registers, `m` is memory, and
// `x` is a register, memory or an immediate.
enum class Opcode : std::uint8_t {
  Copy,      // d = a, of one bank. No code if they share a register.
  MoveBits,  // d = a, from one bank to the other
  // Only allocation adds these four.
  Move,         // d = a, where both are one virtual register
  Spill,        // m = a
  Reload,       // d = m, zero-extended
  Materialize,  // d = the constant that d stands for; see Recipe

  Load,        // d = m: 4 or 8 bytes, or 16 to an SSE register, with any alignment
  Store,       // m = a or an immediate: 1, 2, 4, 8 or 16 bytes
  ZeroExtend,  // d = the low `source_size` bytes (1, 2 or 4) of a register or memory
  SignExtend,  // The same.
  Lea,         // d = the address of m

  Add,
  Sub,
  And,
  Or,
  Xor,
  Multiply,
  ShiftLeft,
  ShiftRight,
  ShiftRightSigned,
  RotateLeft,
  Negate,
  Not,
  ByteSwap,
  ScanForward,  // d = the number of a's lowest set bit; anything if there is none.
  ScanReverse,  // The same, for its highest.
  MultiplyWide,
  MultiplyWideSigned,
  Divide,
  DivideSigned,

  Compare,          // flags = a - x, or m - immediate, in 1, 2, 4 or 8 bytes
  Test,             // flags = a & (b or an immediate)
  SetIf,            // d = condition ? 1 : 0, in all of d
  ConditionalMove,  // d = condition ? b : a

  // `size` 4 is float, and 8 is double.
  FloatAdd,
  FloatSub,
  FloatMultiply,
  FloatDivide,
  FloatMin,  // d = a < x ? a : x
  FloatMax,  // d = a > x ? a : x
  FloatAnd,  // These two take registers only.
  FloatXor,
  FloatSqrt,
  FloatCompare,
  // Integers are signed, and a conversion to one rounds toward zero.
  IntegerToFloat,
  FloatToInteger,
  FloatToFloat,

  // On all 16 bytes of an SSE register, in lanes of `source_size` bytes. SSE2 has each only for the
  // sizes that its row has a mnemonic for.
  PackedAdd,
  PackedSub,
  PackedAnd,
  PackedOr,
  PackedXor,
  PackedAndNot,         // d = ~a & b
  PackedMultiply,       // The low half of each product.
  PackedMultiplyWide,   // The whole product of the low halves of each lane, as unsigned numbers.
  PackedMultiplyPairs,  // The products of the low halves and of the high, as signed numbers, added.
  // These four stop at the end of the range, where the others wrap round.
  PackedAddSigned,
  PackedAddUnsigned,
  PackedSubSigned,
  PackedSubUnsigned,
  // Every lane by one count: the immediate, or the low 8 bytes of b.
  PackedShiftLeft,
  PackedShiftRight,
  PackedShiftRightSigned,
  // A lane becomes all ones where the comparison holds, and otherwise 0.
  PackedEqual,
  PackedGreater,       // Of signed numbers.
  PackedFloatCompare,  // The immediate says which comparison.
  PackedFloatAdd,
  PackedFloatSub,
  PackedFloatMultiply,
  PackedFloatDivide,
  PackedFloatMin,
  PackedFloatMax,
  PackedFloatSqrt,
  // The integers have 4 bytes. Beside doubles, they and floats take up only the low half.
  PackedIntegerToFloat,
  PackedFloatToInteger,
  PackedFloatToFloat,
  // These move lanes about. In a shuffle, each two bits of the immediate choose a 4-byte lane.
  InterleaveLow,   // d = a0, b0, a1, b1..., until the low halves are used up
  InterleaveHigh,  // The same, of the high halves.
  Narrow,          // d = a's lanes and then b's, each as the nearest signed number of half the size
  Shuffle,         // d = four lanes of a
  ShuffleTwo,      // d = two lanes of a, then two of b
  ShiftBytes,      // d = a without as many of its low bytes as the immediate says

  // Each is one indivisible step on 1, 2, 4 or 8 bytes, and a fence. d is what m held before.
  Exchange,         // m = a
  ExchangeAdd,      // m += a
  CompareExchange,  // m = b, if m is a. Both a and d are fixed to rax.
  AtomicUpdate,     // m = the ir::Update `immediate` of m and a. d is fixed to rax.

  Entry,            // Defines the parameters that arrive in registers.
  Prologue,         // Builds the frame. Allocation adds it.
  LandingPad,       // Defines the exception (rax) and its selector (rdx).
  Call,             // See struct Call. For a variadic callee, rax is one more argument.
  TransitionStart,  // These two mark a call that has a "gc-transition" bundle.
  TransitionEnd,
  Fence,
  Barrier,  // A fence that the processor needs no instruction for.
  Pause,
  GrowStack,     // rsp -= x, a multiple of 16; d = rsp + the frame's outgoing bytes
  SaveStack,     // d = rsp
  RestoreStack,  // rsp = a
  Trap,
  Breakpoint,

  Jump,       // To successor 0.
  EndInvoke,  // To successor 0. Successor 1 is the landing pad of the block's last call.
  Branch,     // To successor 0 if the condition holds, and otherwise to successor 1.
  JumpTable,  // To the successor that entry a (8 bytes, in range) of table `immediate` names.
  Return,     // Takes down the frame, if the block has one. Its sources are the results.
  TailCall,   // Takes down the frame likewise, and jumps; see struct Call.
  Unreachable,
};

// What an instruction's operands are, and what assembly it becomes. `op` is the row's mnemonic.
enum class Form : std::uint8_t {
  Bare,     // No operands.                                         op
  InPlace,  // d = op a, tied.                                      op d
  Unary,    // d = op x.                                            op d, x
  Binary,   // d = a op x, tied;                                    op d, x
            // or with no result, m = m op (a or an immediate).     op m, x
  Packed,   // d = a op b, tied, or op a; perhaps with an immediate. op d, b, 3
  Shift,    // d = a op (an immediate, or b fixed to rcx), tied.    op d, cl
  Wide,     // d = a op b, with a fixed to rax and d to rax or rdx. op b
  Convert,  // d = a or m, from `source_size` bytes to `size`.      op d, x
  Test,     // flags = a op x.                                      op a, x
  Atomic,   // d, then one or two sources, and m.                    lock op m, its last source

  // These are one of the above, with a twist.
  Add,             // Binary, but `lea` needs no tie, unless x is memory.
  Multiply,        // Binary, but with an immediate it needs no tie.
  Divide,          // Wide, after extending rax into rdx with zeros,
  DivideSigned,    // or with its sign.
  ZeroExtend,      // Convert, writing only 4 bytes of d, which clears the rest.
  ConvertToFloat,  // Convert, after clearing d.
  Compare,         // Test, but `test a, a` does for a comparison with 0.

  // These choose their own mnemonics, to do what the opcode of the same name says.
  Move,
  Load,
  Store,
  Materialize,
  Lea,
  SetIf,
  ConditionalMove,
  AtomicUpdate,
  Entry,
  Prologue,
  LandingPad,
  Call,
  Transition,
  GrowStack,
  SaveStack,
  RestoreStack,
  Jump,
  Branch,
  JumpTable,
  Return,
  TailCall,
};

// Some mnemonics spell their size: `addss` adds 4 bytes, and `addsd` 8. The size that counts is the
// source's for Packed, Convert and ZeroExtend, and otherwise the instruction's.
struct Mnemonics {
  constexpr Mnemonics() = default;
  constexpr Mnemonics(const char* always) : Mnemonics(always, always) {}
  constexpr Mnemonics(const char* for_4, const char* other) : by_size{other, other, for_4, other} {}
  constexpr Mnemonics(const char* for_1, const char* for_2, const char* for_4, const char* for_8)
      : by_size{for_1, for_2, for_4, for_8} {}

  // Empty if there is no such instruction.
  constexpr std::string_view for_size(unsigned size) const {
    return by_size[std::countr_zero(size | 8)];
  }

  std::array<std::string_view, 4> by_size;
};

struct OpcodeInfo {
  enum Flag : std::uint16_t {
    terminator = 1 << 0,     // Ends its block.
    tied = 1 << 1,           // Its result overwrites its first source; but see `is_tied`.
    prefers_tie = 1 << 2,    // Even untied, it is shorter if those two share a register.
    commutes = 1 << 3,       // Its two sources can be exchanged.
    writes_memory = 1 << 4,  // If it has no result, it writes its memory operand.
    // A comparison sets the flags register for one later instruction of its block, which reads it
    // by its `condition`. Only those that keep it may stand between them; any other may destroy it.
    reads_flags = 1 << 5,
    keeps_flags = 1 << 6,
    added_by_allocation = 1 << 7,  // It only takes a value to where another instruction wants it.
    uses_convention = 1 << 8,      // Its operands are fixed to the calling convention's registers.
    leaves_function = 1 << 9,      // It takes down the frame, and doesn't come back.
  };

  std::string_view name;  // In listings. Two opcodes may share one.
  Form form = Form::Bare;
  Mnemonics mnemonics;  // As Intel's manual spells them.
  unsigned flags = 0;
  // What it destroys besides its result. Only a source that is fixed to one of these is ever in it.
  // What a call destroys depends on the call: see `preserved_by`.
  RegisterSet clobbers;

  constexpr bool has(unsigned any_of) const { return (flags & any_of) != 0; }
};

constexpr std::optional<OpcodeInfo> opcode_row(Opcode opcode) {
  using Row = OpcodeInfo;
  using enum Opcode;
  using enum Row::Flag;
  constexpr RegisterSet rax_and_rdx = {Register::Rax, Register::Rdx};
  constexpr RegisterSet rax = {Register::Rax};
  constexpr RegisterSet scratch = {general_scratch};
  constexpr unsigned added = added_by_allocation | keeps_flags;
  constexpr unsigned leaves = terminator | uses_convention | leaves_function;
  constexpr unsigned either = tied | commutes;
  const auto sse = [](std::string_view name, Mnemonics mnemonics, unsigned flags = Row::tied) {
    return Row{name, Form::Packed, mnemonics, flags};
  };
  // clang-format off
  switch (opcode) {
    case Copy:        return Row{"copy",        Form::Move, {}, keeps_flags | prefers_tie};
    case MoveBits:    return Row{"movebits",    Form::Move, {}, keeps_flags};
    case Move:        return Row{"move",        Form::Move, {}, added};
    case Spill:       return Row{"spill",       Form::Store, {}, added | writes_memory};
    case Reload:      return Row{"reload",      Form::Load, {}, added};
    case Materialize: return Row{"materialize", Form::Materialize, {}, added};

    case Load:       return Row{"load",  Form::Load};
    case Store:      return Row{"store", Form::Store, {}, writes_memory};
    case ZeroExtend: return Row{"zext",  Form::ZeroExtend, {"mov", "movzx"}};
    case SignExtend: return Row{"sext",  Form::Convert, {"movsxd", "movsx"}};
    case Lea:        return Row{"lea",   Form::Lea, {}, keeps_flags | prefers_tie};

    case Add:      return Row{"add",  Form::Add, "add",
                              tied | prefers_tie | commutes | writes_memory};
    case Sub:      return Row{"sub",  Form::Binary, "sub", tied | writes_memory};
    case And:      return Row{"and",  Form::Binary, "and", tied | commutes | writes_memory};
    case Or:       return Row{"or",   Form::Binary, "or", tied | commutes | writes_memory};
    case Xor:      return Row{"xor",  Form::Binary, "xor", tied | commutes | writes_memory};
    case Multiply: return Row{"imul", Form::Multiply, "imul", tied | commutes};

    case ShiftLeft:        return Row{"shl",   Form::Shift, "shl", tied};
    case ShiftRight:       return Row{"shr",   Form::Shift, "shr", tied};
    case ShiftRightSigned: return Row{"sar",   Form::Shift, "sar", tied};
    case RotateLeft:       return Row{"rol",   Form::Shift, "rol", tied};
    case Negate:           return Row{"neg",   Form::InPlace, "neg", tied};
    case Not:              return Row{"not",   Form::InPlace, "not", tied};
    case ByteSwap:         return Row{"bswap", Form::InPlace, "bswap", tied};
    case ScanForward:      return Row{"bsf",   Form::Unary, "bsf"};
    case ScanReverse:      return Row{"bsr",   Form::Unary, "bsr"};

    case MultiplyWide:       return Row{"mulwide",  Form::Wide, "mul", 0, rax_and_rdx};
    case MultiplyWideSigned: return Row{"imulwide", Form::Wide, "imul", 0, rax_and_rdx};
    case Divide:             return Row{"div",      Form::Divide, "div", 0, rax_and_rdx};
    case DivideSigned:       return Row{"idiv",     Form::DivideSigned, "idiv", 0, rax_and_rdx};

    case Compare:         return Row{"cmp",  Form::Compare, "cmp"};
    case Test:            return Row{"test", Form::Test, "test"};
    case SetIf:           return Row{"set",  Form::SetIf, {}, reads_flags};
    case ConditionalMove: return Row{"cmov", Form::ConditionalMove, {}, reads_flags | tied};

    case FloatAdd:      return Row{"fadd",  Form::Binary, {"addss", "addsd"}, tied | commutes};
    case FloatSub:      return Row{"fsub",  Form::Binary, {"subss", "subsd"}, tied};
    case FloatMultiply: return Row{"fmul",  Form::Binary, {"mulss", "mulsd"}, tied | commutes};
    case FloatDivide:   return Row{"fdiv",  Form::Binary, {"divss", "divsd"}, tied};
    case FloatMin:      return Row{"fmin",  Form::Binary, {"minss", "minsd"}, tied};
    case FloatMax:      return Row{"fmax",  Form::Binary, {"maxss", "maxsd"}, tied};
    case FloatAnd:      return Row{"fand",  Form::Binary, "andps", tied};
    case FloatXor:      return Row{"fxor",  Form::Binary, "xorps", tied};
    case FloatSqrt:     return Row{"fsqrt", Form::Unary, {"sqrtss", "sqrtsd"}, tied};
    case FloatCompare:  return Row{"fcmp",  Form::Test, {"ucomiss", "ucomisd"}};

    case IntegerToFloat: return Row{"itof", Form::ConvertToFloat, {"cvtsi2ss", "cvtsi2sd"}};
    case FloatToInteger: return Row{"ftoi", Form::Convert, {"cvttss2si", "cvttsd2si"}};
    case FloatToFloat:   return Row{"ftof", Form::ConvertToFloat, {"cvtsd2ss", "cvtss2sd"}};

    case PackedAdd:          return sse("add",    {"paddb", "paddw", "paddd", "paddq"}, either);
    case PackedSub:          return sse("sub",    {"psubb", "psubw", "psubd", "psubq"});
    case PackedAnd:          return sse("and",    "pand", either);
    case PackedOr:           return sse("or",     "por", either);
    case PackedXor:          return sse("xor",    "pxor", either);
    case PackedAndNot:       return sse("andnot", "pandn");
    case PackedMultiply:     return sse("mul",     {"", "pmullw", "", ""}, either);
    case PackedMultiplyWide: return sse("mulwide", {"", "", "", "pmuludq"}, either);
    case PackedMultiplyPairs: return sse("mulpairs", {"", "", "pmaddwd", ""}, either);
    case PackedAddSigned:    return sse("saddsat", {"paddsb", "paddsw", "", ""}, either);
    case PackedAddUnsigned:  return sse("uaddsat", {"paddusb", "paddusw", "", ""}, either);
    case PackedSubSigned:    return sse("ssubsat", {"psubsb", "psubsw", "", ""});
    case PackedSubUnsigned:  return sse("usubsat", {"psubusb", "psubusw", "", ""});

    case PackedShiftLeft:        return sse("shl", {"", "psllw", "pslld", "psllq"});
    case PackedShiftRight:       return sse("shr", {"", "psrlw", "psrld", "psrlq"});
    case PackedShiftRightSigned: return sse("sar", {"", "psraw", "psrad", ""});

    case PackedEqual:        return sse("equal",   {"pcmpeqb", "pcmpeqw", "pcmpeqd", ""}, either);
    case PackedGreater:      return sse("greater", {"pcmpgtb", "pcmpgtw", "pcmpgtd", ""});
    case PackedFloatCompare: return sse("fcmp",    {"cmpps", "cmppd"});

    case PackedFloatAdd:       return sse("fadd",  {"addps", "addpd"}, either);
    case PackedFloatSub:       return sse("fsub",  {"subps", "subpd"});
    case PackedFloatMultiply:  return sse("fmul",  {"mulps", "mulpd"}, either);
    case PackedFloatDivide:    return sse("fdiv",  {"divps", "divpd"});
    case PackedFloatMin:       return sse("fmin",  {"minps", "minpd"});
    case PackedFloatMax:       return sse("fmax",  {"maxps", "maxpd"});
    case PackedFloatSqrt:      return sse("fsqrt", {"sqrtps", "sqrtpd"}, 0);
    case PackedIntegerToFloat: return sse("itof",  {"cvtdq2ps", "cvtdq2pd"}, 0);
    case PackedFloatToInteger: return sse("ftoi",  {"cvttps2dq", "cvttpd2dq"}, 0);
    case PackedFloatToFloat:   return sse("ftof",  {"cvtps2pd", "cvtpd2ps"}, 0);

    case InterleaveLow:
      return sse("interleave_low", {"punpcklbw", "punpcklwd", "punpckldq", "punpcklqdq"});
    case InterleaveHigh:
      return sse("interleave_high", {"punpckhbw", "punpckhwd", "punpckhdq", "punpckhqdq"});
    case Narrow:     return sse("narrow",  {"", "packsswb", "packssdw", ""});
    case Shuffle:    return sse("shuffle", "pshufd", 0);
    case ShuffleTwo: return sse("shuffle", "shufps");
    case ShiftBytes: return sse("shift_bytes", "psrldq");

    case Exchange:        return Row{"xchg",      Form::Atomic, "xchg", tied};
    case ExchangeAdd:     return Row{"xadd",      Form::Atomic, "xadd", tied};
    case CompareExchange: return Row{"cmpxchg",   Form::Atomic, "cmpxchg", 0, rax};
    case AtomicUpdate:    return Row{"atomicrmw", Form::AtomicUpdate, {}, 0, rax | scratch};

    case Entry:           return Row{"entry",        Form::Entry};
    case Prologue:        return Row{"prologue",     Form::Prologue, {}, 0, scratch};
    case LandingPad:      return Row{"landingpad",   Form::LandingPad};
    case Call:            return Row{"call",         Form::Call, {}, uses_convention};
    case TransitionStart:
    case TransitionEnd:   return Row{"transition",   Form::Transition};
    case Fence:           return Row{"fence",        Form::Bare, "mfence"};
    case Barrier:         return Row{"barrier",      Form::Entry};
    case Pause:           return Row{"pause",        Form::Bare, "pause"};
    case GrowStack:       return Row{"growstack",    Form::GrowStack, {}, 0, scratch};
    case SaveStack:       return Row{"savestack",    Form::SaveStack};
    case RestoreStack:    return Row{"restorestack", Form::RestoreStack};
    case Trap:            return Row{"trap",         Form::Bare, "ud2"};
    case Breakpoint:      return Row{"breakpoint",   Form::Bare, "int3"};

    case Jump:
    case EndInvoke:   return Row{"jump",        Form::Jump, {}, terminator};
    case Branch:      return Row{"branch",      Form::Branch, {}, terminator | reads_flags};
    case JumpTable:   return Row{"jumptable",   Form::JumpTable, {}, terminator, scratch};
    case Return:      return Row{"ret",         Form::Return, {}, leaves};
    case TailCall:    return Row{"tailcall",    Form::TailCall, {}, leaves};
    case Unreachable: return Row{"unreachable", Form::Bare, "ud2", terminator};
  }
  // clang-format on
  return std::nullopt;
}

inline constexpr EnumTable<opcode_row> opcodes;
constexpr const OpcodeInfo& info(Opcode opcode) { return opcodes[opcode]; }
constexpr std::string_view name(Opcode opcode) { return info(opcode).name; }

inline bool is_terminator(const Instruction& instruction) {
  return info(instruction.opcode).has(OpcodeInfo::terminator);
}

// Whether its first source must have the role Tied, given what its last source is.
inline bool is_tied(const Instruction& instruction) {
  const Form form = info(instruction.opcode).form;
  if (form == Form::Add) return instruction.has_memory();
  if (form == Form::Multiply) return !instruction.has_immediate;
  return info(instruction.opcode).has(OpcodeInfo::tied);
}

// What an instruction can read from the flags. Each number is the one that instructions encode.
// clang-format off
enum class Condition : std::uint8_t {
  Overflow = 0,     NoOverflow = 1,
  Below = 2,        AboveOrEqual = 3,
  Equal = 4,        NotEqual = 5,
  BelowOrEqual = 6, Above = 7,
  Sign = 8,         NoSign = 9,
  Parity = 10,      NoParity = 11,
  Less = 12,        GreaterOrEqual = 13,
  LessOrEqual = 14, Greater = 15,
};
// clang-format on

constexpr std::uint8_t encoding_of(Condition condition) {
  return static_cast<std::uint8_t>(condition);
}

// The encoding's low bit says "not".
constexpr Condition negated(Condition condition) {
  return static_cast<Condition>(encoding_of(condition) ^ 1);
}

// As it ends a mnemonic: the `ne` of `jne`.
inline std::string_view name(Condition condition) {
  static constexpr std::string_view by_encoding[] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                                     "s", "ns", "p", "np", "l", "ge", "le", "g"};
  return by_encoding[encoding_of(condition)];
}

}  // namespace rootwalk::machine
