// The x86-64 registers, and the roles that the System V convention gives them.
#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace rootwalk::machine {

// In the order of their encodings.
// clang-format off
enum class Register : std::uint8_t {
  Rax, Rcx, Rdx, Rbx, Rsp, Rbp, Rsi, Rdi, R8, R9, R10, R11, R12, R13, R14, R15,
  Xmm0, Xmm1, Xmm2, Xmm3, Xmm4, Xmm5, Xmm6, Xmm7,
  Xmm8, Xmm9, Xmm10, Xmm11, Xmm12, Xmm13, Xmm14, Xmm15,
  None,
};
// clang-format on

inline constexpr unsigned register_count = 32;

enum class Bank : std::uint8_t { General, Sse };

constexpr unsigned number(Register reg) { return static_cast<unsigned>(reg); }
constexpr Bank bank_of(Register reg) { return reg < Register::Xmm0 ? Bank::General : Bank::Sse; }

class RegisterSet {
 public:
  struct Iterator {
    std::uint32_t bits;
    Register operator*() const { return static_cast<Register>(std::countr_zero(bits)); }
    void operator++() { bits &= bits - 1; }
    bool operator==(const Iterator&) const = default;
  };

  constexpr RegisterSet() = default;
  constexpr explicit RegisterSet(std::uint32_t bits) : bits_(bits) {}
  constexpr RegisterSet(std::initializer_list<Register> registers) {
    for (const Register reg : registers) add(reg);
  }

  // Register::None is in no set: adding or removing it does nothing.
  constexpr bool contains(Register reg) const { return (bits_ & bit(reg)) != 0; }
  constexpr void add(Register reg) { bits_ |= bit(reg); }
  constexpr void remove(Register reg) { bits_ &= ~bit(reg); }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr unsigned size() const { return std::popcount(bits_); }
  constexpr Register first() const { return static_cast<Register>(std::countr_zero(bits_)); }

  constexpr RegisterSet operator|(RegisterSet other) const {
    return RegisterSet(bits_ | other.bits_);
  }
  constexpr RegisterSet operator&(RegisterSet other) const {
    return RegisterSet(bits_ & other.bits_);
  }
  constexpr RegisterSet operator-(RegisterSet other) const {
    return RegisterSet(bits_ & ~other.bits_);
  }
  Iterator begin() const { return {bits_}; }
  static Iterator end() { return {0}; }

 private:
  static constexpr std::uint32_t bit(Register reg) {
    return static_cast<std::uint32_t>(std::uint64_t{1} << number(reg));
  }

  std::uint32_t bits_ = 0;
};

constexpr RegisterSet registers_of(Bank bank) {
  return RegisterSet(bank == Bank::General ? 0x0000FFFFU : 0xFFFF0000U);
}

// A call preserves these and rsp, and no others.
inline constexpr RegisterSet callee_saved = {Register::Rbx, Register::Rbp, Register::R12,
                                             Register::R13, Register::R14, Register::R15};

// Never allocated. They hold a value only within one run of moves or one instruction's expansion.
inline constexpr Register general_scratch = Register::R11;
inline constexpr Register sse_scratch = Register::Xmm15;

// The register's number in stack maps and unwind tables.
constexpr std::uint16_t dwarf_number(Register reg) {
  // DWARF has its own order for the first eight, and the return address before the SSE registers.
  constexpr std::uint16_t first_eight[] = {0, 2, 1, 3, 7, 6, 4, 5};
  if (number(reg) < 8) return first_eight[number(reg)];
  return static_cast<std::uint16_t>(number(reg) + (bank_of(reg) == Bank::Sse ? 1 : 0));
}

// The name of the register's low `bytes` bytes: `eax`.
std::string_view name(Register reg, unsigned bytes = 8);

}  // namespace rootwalk::machine
