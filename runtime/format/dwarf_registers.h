// The numbers by which stack maps and unwind tables name x86-64 registers. They are DWARF's, and
// differ from the numbers in instructions.
#pragma once

#include <cstdint>
#include <string>

namespace rootwalk::dwarf {

inline constexpr std::uint16_t rax = 0, rdx = 1, rcx = 2, rbx = 3, rsi = 4, rdi = 5, rbp = 6,
                               rsp = 7, r8 = 8, r9 = 9, r10 = 10, r11 = 11, r12 = 12, r13 = 13,
                               r14 = 14, r15 = 15, return_address = 16, xmm0 = 17, xmm15 = 32;

constexpr bool is_callee_saved(std::uint64_t number) {
  return number == rbx || number == rbp || (number >= r12 && number <= r15);
}

// "rbx", "xmm3", or "dwarf99" for a number that is none of these.
std::string register_name(std::uint16_t number);

}  // namespace rootwalk::dwarf
