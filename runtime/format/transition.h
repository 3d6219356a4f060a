// How compiled code makes a call that is a GC transition, as the runtime's trampoline expects it:
//
//     mov r11, callee
//     mov r10, [the address of rw_call_foreign]    0 if the collector has no such function,
//     test r10, r10
//     cmovz r10, r11                               and then this is a plain call
//     call r10
//     nop dword [rax + INFO]                       at the return address
//
// The trampoline passes the arguments on without knowing the callee's type. It finds out how many
// there are by reading INFO out of the nop.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace rootwalk::transition {

inline constexpr std::string_view trampoline = "rw_call_foreign";  // A weak symbol.

// The four bytes of INFO follow these.
inline constexpr std::array<std::uint8_t, 3> nop_opcode = {0x0F, 0x1F, 0x80};

// INFO's low byte counts the integer registers that hold arguments, from rdi. The rest is the
// number of bytes of arguments on the stack.
inline constexpr std::uint32_t most_stack_bytes = (1U << 23) - 1;
constexpr std::uint32_t make_info(std::uint32_t registers, std::uint32_t stack_bytes) {
  return registers | stack_bytes << 8;
}
constexpr std::uint32_t registers_in(std::uint32_t info) { return info & 0xFF; }
constexpr std::uint32_t stack_bytes_in(std::uint32_t info) { return info >> 8; }

}  // namespace rootwalk::transition
