// The numbers that stack maps and unwind tables take from DWARF, the format of debugging data.
//
// Both name a register by its DWARF number, which is not its number in instructions: rdx is 1 here,
// and 2 there. The unwind tables also use DWARF's opcodes, which are in the second half.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

namespace rootwalk::dwarf {

inline constexpr std::uint16_t rax = 0, rdx = 1, rcx = 2, rbx = 3, rsi = 4, rdi = 5, rbp = 6,
                               rsp = 7, r8 = 8, r9 = 9, r10 = 10, r11 = 11, r12 = 12, r13 = 13,
                               r14 = 14, r15 = 15, return_address = 16, xmm0 = 17, xmm15 = 32;

inline constexpr std::array argument_registers = {rdi, rsi, rdx, rcx, r8, r9};
inline constexpr std::array callee_saved = {rbx, rbp, r12, r13, r14, r15};

constexpr bool is_callee_saved(std::uint16_t number) {
  return std::ranges::find(callee_saved, number) != callee_saved.end();
}

// Whether a frame's value of the register can be recovered while the frame is making a call.
constexpr bool survives_call(std::uint16_t number) {
  return number == rsp || is_callee_saved(number);
}

// "rbx", "xmm3", or "dwarf99" for a number that is none of these.
inline std::string register_name(std::uint16_t number) {
  constexpr std::array names = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp"};
  if (number < names.size()) return names[number];
  if (number <= r15) return std::string("r").append(std::to_string(number));
  if (number == return_address) return "rip";
  if (number <= xmm15) return std::string("xmm").append(std::to_string(number - xmm0));
  return std::string("dwarf").append(std::to_string(number));
}

// Likewise for AArch64, whose stack maps `rootwalk stackmap` reads: "x19", "sp", "v8".
inline std::string aarch64_register_name(std::uint16_t number) {
  constexpr std::uint16_t sp = 31, v0 = 64, v31 = 95;
  if (number < sp) return std::string("x").append(std::to_string(number));
  if (number == sp) return "sp";
  if (number >= v0 && number <= v31) return std::string("v").append(std::to_string(number - v0));
  return std::string("dwarf").append(std::to_string(number));
}

// The rest is *call frame information*, the language of unwind tables (DWARF 5, section 6.4). The
// compiler writes it, and runtime/stack/unwind_rule.cpp reads it.
//
// A function's table is a little program. As it advances through the function's addresses it says
// where the frame *ends* and where each register is saved. The frame's end, which DWARF calls the
// canonical frame address, is the caller's stack pointer: just above the return address.

namespace opcode {  // DW_CFA_*

// These three keep an operand in their low six bits.
inline constexpr std::uint8_t operand_mask = 0x3F;
inline constexpr std::uint8_t advance = 0x40;
inline constexpr std::uint8_t save = 0x80;  // DW_CFA_offset
inline constexpr std::uint8_t restore = 0xC0;

inline constexpr std::uint8_t nop = 0x00;
inline constexpr std::uint8_t advance_1 = 0x02;
inline constexpr std::uint8_t advance_2 = 0x03;
inline constexpr std::uint8_t advance_4 = 0x04;
inline constexpr std::uint8_t save_extended = 0x05;
inline constexpr std::uint8_t restore_extended = 0x06;
inline constexpr std::uint8_t undefined = 0x07;
inline constexpr std::uint8_t same_value = 0x08;
inline constexpr std::uint8_t remember_state = 0x0A;
inline constexpr std::uint8_t restore_state = 0x0B;
inline constexpr std::uint8_t define_end = 0x0C;  // DW_CFA_def_cfa
inline constexpr std::uint8_t define_end_register = 0x0D;
inline constexpr std::uint8_t define_end_offset = 0x0E;
inline constexpr std::uint8_t define_end_by_expression = 0x0F;
inline constexpr std::uint8_t save_by_expression = 0x10;
inline constexpr std::uint8_t save_signed = 0x11;
inline constexpr std::uint8_t define_end_signed = 0x12;
inline constexpr std::uint8_t define_end_offset_signed = 0x13;
inline constexpr std::uint8_t arguments_size = 0x2E;

}  // namespace opcode

namespace expression {                                      // DW_OP_*
inline constexpr std::uint8_t dereference = 0x06;           // DW_OP_deref
inline constexpr std::uint8_t register_plus_offset = 0x70;  // DW_OP_breg0; add the register.
}  // namespace expression

// How a table stores a pointer. The low three bits give its size.
namespace encoding {  // DW_EH_PE_*
inline constexpr std::uint8_t size_mask = 0x07;
inline constexpr std::uint8_t omitted = 0xFF;
inline constexpr std::uint8_t unsigned_leb = 0x01;
inline constexpr std::uint8_t relative_32 = 0x1B;
inline constexpr std::uint8_t indirect_relative_32 = 0x9B;  // Leads to a word with the address.
}  // namespace encoding

}  // namespace rootwalk::dwarf
