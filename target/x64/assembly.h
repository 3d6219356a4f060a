// The x86-64 instructions that an allocated machine instruction becomes.
//
// Most become one. A copy between equal registers becomes none, and a division or a prologue
// several. The printer and the encoder both start from this expansion, so a listing shows exactly
// what runs.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/machine.h"
#include "ir/module.h"

namespace rootwalk::machine {

// What the address of a memory argument counts from, if not from registers. A GotEntry is a word
// that holds a symbol's address, and a FarAddress one that holds it plus the argument's `value`.
// The *thread pointer* is at the address 0 of the segment fs, and a ThreadOffset is a word that
// holds the distance from it to a thread-local variable.
enum class Anchor : std::uint8_t {
  None,
  Symbol,
  GotEntry,
  FarAddress,
  Literal,
  JumpTable,
  ThreadPointer,
  ThreadOffset
};

struct Argument {
  enum class Kind : std::uint8_t { None, Register, Immediate, Memory, Symbol, Block };
  Kind kind = Kind::None;
  std::uint8_t size = 0;       // Of a register or memory; 0 for the address that `lea` takes.
  Register reg = no_register;  // Or the base of memory.
  Register index = no_register;
  std::uint8_t scale = 1;
  Anchor anchor = Anchor::None;
  std::uint32_t id = 0;    // Of the anchor, symbol or block.
  std::int64_t value = 0;  // An immediate, or the offset of memory.
};

struct Assembly {
  enum class Kind : std::uint8_t {
    Plain,
    Conditional,  // The condition completes its mnemonic: `cmov` and `ne` make `cmovne`.
    Locked,       // No other processor touches its memory meanwhile.
    LongNop,      // `nop dword [rax + n]`, with four bytes for n however small it is.
    Nops,         // As many bytes of nops as its argument says.
    LoopTop,      // No code: the top of a loop within one expansion.
    LoopBack,     // A jump to the last LoopTop, if the condition holds.
  };
  Kind kind = Kind::Plain;
  Condition condition{};
  std::string_view mnemonic;          // A string literal.
  std::array<Argument, 3> arguments;  // In Intel's order.
};

// With its condition, if it has one.
std::string mnemonic_of(const Assembly& assembly);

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
