// The x86-64 registers, and the roles that the System V convention gives them.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "ir/machine.h"

namespace rootwalk::machine {

// A general register's number is the one that instructions encode. So is an SSE register's,
// less 16.
// clang-format off
enum class Register : std::uint8_t {
  Rax = 0, Rcx = 1, Rdx = 2,  Rbx = 3,  Rsp = 4,  Rbp = 5,  Rsi = 6,  Rdi = 7,
  R8 = 8,  R9 = 9,  R10 = 10, R11 = 11, R12 = 12, R13 = 13, R14 = 14, R15 = 15,
  Xmm0 = 16,  Xmm1 = 17,  Xmm2 = 18,  Xmm3 = 19,  Xmm4 = 20,  Xmm5 = 21,  Xmm6 = 22,  Xmm7 = 23,
  Xmm8 = 24,  Xmm9 = 25,  Xmm10 = 26, Xmm11 = 27, Xmm12 = 28, Xmm13 = 29, Xmm14 = 30, Xmm15 = 31,
};
// clang-format on

inline constexpr unsigned register_count = 32;

constexpr unsigned encoding_of(Register reg) { return number(reg) % 16; }
constexpr Bank bank_of(Register reg) { return number(reg) < 16 ? Bank::General : Bank::Float; }
constexpr RegisterSet registers_of(Bank bank) {
  return RegisterSet(bank == Bank::General ? 0x0000FFFFU : 0xFFFF0000U);
}
inline constexpr RegisterSet all_registers =
    registers_of(Bank::General) | registers_of(Bank::Float);

// A call preserves these and rsp, and no others.
inline constexpr RegisterSet callee_saved = {Register::Rbx, Register::Rbp, Register::R12,
                                             Register::R13, Register::R14, Register::R15};

constexpr RegisterSet preserved_by(const Call& call) {
  if (call.record_kind == RecordKind::StackMap) return all_registers;
  return call.preserves_nothing ? RegisterSet{} : callee_saved;
}

// Never allocated. They hold a value only within one run of moves or one instruction's expansion.
inline constexpr Register general_scratch = Register::R11;
inline constexpr Register float_scratch = Register::Xmm15;

// A GC transition overwrites this just before it calls.
inline constexpr Register trampoline_register = Register::R10;

// When the SSE registers for results run out, LLVM returns two more floating-point numbers on the
// x87's stack (Handover::extra_float_sizes). Everywhere but in the return itself they are in these.
inline constexpr Register x87_carriers[] = {Register::Xmm13, Register::Xmm14};

// The register's number in stack maps and unwind tables.
constexpr std::uint16_t dwarf_number(Register reg) {
  // DWARF has its own order for the first eight, and the return address before the SSE registers.
  constexpr std::uint16_t first_eight[] = {0, 2, 1, 3, 7, 6, 4, 5};
  if (number(reg) < 8) return first_eight[number(reg)];
  return static_cast<std::uint16_t>(number(reg) + (bank_of(reg) == Bank::Float ? 1 : 0));
}

// The name of the register's low `bytes` bytes: `eax`.
inline std::string_view name(Register reg, unsigned bytes = 8) {
  // Both are in the order of the encodings.
  // clang-format off
  static constexpr std::string_view general[][4] = {
      {"al", "ax", "eax", "rax"},      {"cl", "cx", "ecx", "rcx"},
      {"dl", "dx", "edx", "rdx"},      {"bl", "bx", "ebx", "rbx"},
      {"spl", "sp", "esp", "rsp"},     {"bpl", "bp", "ebp", "rbp"},
      {"sil", "si", "esi", "rsi"},     {"dil", "di", "edi", "rdi"},
      {"r8b", "r8w", "r8d", "r8"},     {"r9b", "r9w", "r9d", "r9"},
      {"r10b", "r10w", "r10d", "r10"}, {"r11b", "r11w", "r11d", "r11"},
      {"r12b", "r12w", "r12d", "r12"}, {"r13b", "r13w", "r13d", "r13"},
      {"r14b", "r14w", "r14d", "r14"}, {"r15b", "r15w", "r15d", "r15"}};
  static constexpr std::string_view sse[] = {
      "xmm0", "xmm1", "xmm2",  "xmm3",  "xmm4",  "xmm5",  "xmm6",  "xmm7",
      "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"};
  // clang-format on
  if (reg == no_register) return "none";
  if (bank_of(reg) == Bank::Float) return sse[encoding_of(reg)];
  return general[encoding_of(reg)][std::countr_zero(bytes | 8)];
}

}  // namespace rootwalk::machine
