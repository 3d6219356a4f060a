// What each x86-64 instruction does: one table, from a mnemonic to a function.
//
// Before it runs, an Assembly is decoded to a Step, in which every name has become a number.
// `add eax, [rsp + 8]` is the meaning of "add", and two operands. That meaning is one line:
//
//     cpu.put(s.a, add(cpu, s.a, cpu.get(s.a), cpu.get(s.b)));
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "ir/bits.h"
#include "target/x64/assembly.h"
#include "target/x64/simulator/processor.h"

namespace rootwalk::simulator {

struct Operand {
  enum class Kind : std::uint8_t { None, Register, Constant, Memory, ThreadPointer };
  Kind kind = Kind::None;
  std::uint8_t size = 8;                // In bytes. An SSE register's is for the mnemonic to say.
  Register reg = machine::no_register;  // Or the base of memory.
  Register index = machine::no_register;
  std::uint8_t scale = 1;
  std::uint64_t value = 0;  // A constant, or the offset of memory.

  unsigned bits() const { return 8 * size; }
  std::uint64_t mask() const { return UINT64_MAX >> (64 - bits()); }
};

struct Cpu;
struct Step;
using Meaning = void (*)(Cpu& cpu, const Step& s);

struct Step {
  Meaning meaning = nullptr;
  Address address = 0;
  std::uint32_t length = 0;
  machine::Condition condition{};
  Operand a, b, c;  // In Intel's order, so a result goes to `a`.
};

// All that an instruction can read or change. One that faults changes nothing but the flags.
struct Cpu {
  Processor& processor;  // It has the registers.
  Memory& memory;
  Address rip = 0;  // While an instruction runs, this is already the address of the next.

  // The flags. Parity is wanted so seldom that it is worked out then, from a result's lowest byte.
  bool carry = false, zero = false, sign = false, overflow = false;
  std::uint8_t lowest_byte = 0;

  // The x87's registers are a stack, which wraps round.
  std::array<double, 8> x87{};
  unsigned x87_top = 0;

  Address address(const Operand& m) const {
    return processor[m.reg] + processor[m.index] * m.scale + m.value;
  }

  // An operand as an integer, extended with zeros.
  [[gnu::always_inline]] std::uint64_t get(const Operand& x) const {
    if (x.kind == Operand::Kind::Register) return processor[x.reg] & x.mask();
    if (x.kind == Operand::Kind::Constant) return x.value;
    if (x.kind == Operand::Kind::ThreadPointer) return processor.thread_pointer;
    const Address at = address(x);
    if (x.size == 8) return memory.read<std::uint64_t>(at);
    if (x.size == 4) return memory.read<std::uint32_t>(at);
    return x.size == 2 ? memory.read<std::uint16_t>(at) : memory.read<std::uint8_t>(at);
  }
  std::int64_t get_signed(const Operand& x) const { return sign_extend(get(x), x.bits()); }

  // Writing four bytes of a register clears the other four. Writing one or two keeps the rest.
  [[gnu::always_inline]] void put(const Operand& x, std::uint64_t value) {
    if (x.kind == Operand::Kind::Register) {
      std::uint64_t& reg = processor[x.reg];
      reg = (value & x.mask()) | (x.size < 4 ? reg & ~x.mask() : 0);
      return;
    }
    const Address at = address(x);
    if (x.size == 8) return memory.write(at, value);
    if (x.size == 4) return memory.write<std::uint32_t>(at, value);
    x.size == 2 ? memory.write<std::uint16_t>(at, value) : memory.write<std::uint8_t>(at, value);
  }

  void push(std::uint64_t word) {
    memory.write(processor[Register::Rsp] - 8, word);
    processor[Register::Rsp] -= 8;
  }
  std::uint64_t pop() {
    const auto word = memory.read<std::uint64_t>(processor[Register::Rsp]);
    processor[Register::Rsp] += 8;
    return word;
  }
};

// Null if the table lacks the instruction.
Meaning meaning_of(const machine::Assembly& assembly);

}  // namespace rootwalk::simulator
