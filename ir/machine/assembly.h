// The x86-64 instructions that an allocated machine instruction becomes.
//
// Most become one. A copy between equal registers becomes none, and a division or a prologue
// several. The printer and the encoder both start from this expansion, so a listing shows exactly
// what runs.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/machine/function.h"
#include "ir/module.h"

namespace rootwalk::machine {

// clang-format off
enum class Mnemonic : std::uint8_t {
  Mov, Movzx, Movsx, Movsxd, Lea, Push, Pop,
  Add, Sub, And, Or, Xor, Imul, Shl, Shr, Sar, Rol, Neg, Not, Bswap, Bsf, Bsr,
  Mul, Div, Idiv, Cdq, Cqo, Cmp, Test,
  Movaps, Movups, Movd, Movq, Punpcklqdq, Pshufd, Andps, Orps, Xorps,
  // Each of these for 4 bytes is followed by its twin for 8.
  Movss, Movsd, Addss, Addsd, Subss, Subsd, Mulss, Mulsd, Divss, Divsd, Sqrtss, Sqrtsd,
  Addps, Addpd, Subps, Subpd, Mulps, Mulpd, Divps, Divpd, Paddd, Paddq, Psubd, Psubq,
  Ucomiss, Ucomisd, Cvtsi2ss, Cvtsi2sd, Cvttss2si, Cvttsd2si, Cvtsd2ss, Cvtss2sd,
  Call, Jmp, Ret, Mfence, Ud2, Int3, Fld, Fstp,
  // The names of these three end with their condition.
  Set, Cmov, J,
  Nop,      // As many bytes of nops as its argument says.
  LoopTop,  // No code: where a jump with no argument goes back to.
};
// clang-format on

std::string_view name(Mnemonic mnemonic);

// What the address of a memory argument counts from, if not from registers. A GotEntry is a word
// that holds a symbol's address, and a FarAddress one that holds it plus the argument's `value`.
enum class Anchor : std::uint8_t { None, Symbol, GotEntry, FarAddress, Literal, JumpTable };

struct Argument {
  enum class Kind : std::uint8_t { None, Register, Immediate, Memory, Symbol, Block };
  Kind kind = Kind::None;
  std::uint8_t size = 0;          // Of a register or memory; 0 for the address that `lea` takes.
  Register reg = Register::None;  // Or the base of memory.
  Register index = Register::None;
  std::uint8_t scale = 1;
  Anchor anchor = Anchor::None;
  std::uint32_t id = 0;    // Of the anchor, symbol or block.
  std::int64_t value = 0;  // An immediate, or the offset of memory.
};

struct Assembly {
  Mnemonic mnemonic = Mnemonic::Ud2;
  Condition condition = Condition::Equal;
  std::array<Argument, 3> arguments;  // In Intel's order.
};

// The block that an instruction is in, and the one that is laid out after it, if any.
struct Surroundings {
  const ir::Module& module;
  const Function& function;
  BlockId block;
  BlockId next_block;
};

// Appends to `code`. The instruction must be one of the block's own, not a copy.
void expand(const Surroundings& surroundings, const Instruction& instruction,
            std::vector<Assembly>& code);

}  // namespace rootwalk::machine
