// The numbers by which stack maps and unwind tables name x86-64 registers. They are DWARF's, and
// differ from the numbers in instructions.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

namespace rootwalk::dwarf {

inline constexpr std::uint16_t rax = 0, rdx = 1, rcx = 2, rbx = 3, rsi = 4, rdi = 5, rbp = 6,
                               rsp = 7, r8 = 8, r9 = 9, r10 = 10, r11 = 11, r12 = 12, r13 = 13,
                               r14 = 14, r15 = 15, return_address = 16, xmm0 = 17, xmm15 = 32;

inline constexpr std::array callee_saved = {rbx, rbp, r12, r13, r14, r15};

constexpr bool is_callee_saved(std::uint16_t number) {
  return std::ranges::find(callee_saved, number) != callee_saved.end();
}

// Whether a frame's value of the register can be recovered while the frame is making a call.
constexpr bool survives_call(std::uint16_t number) {
  return number == rsp || is_callee_saved(number);
}

// "rbx", "xmm3", or "dwarf99" for a number that is none of these.
std::string register_name(std::uint16_t number);

}  // namespace rootwalk::dwarf
