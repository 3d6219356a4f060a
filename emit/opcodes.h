// The few x86-64 opcodes that emission writes for itself. asmjit encodes everything else, but it
// never shortens a forward jump, and it has no way to leave a hole in a call.
#pragma once

#include <array>
#include <cstdint>

namespace rootwalk::emit::opcode {

// Each is followed by the distance from the instruction's end to its target: 1 byte if it is short,
// and otherwise 4. The condition is added to those that have one.
inline constexpr std::uint8_t call = 0xE8;
inline constexpr std::uint8_t jump = 0xE9;
inline constexpr std::uint8_t short_jump = 0xEB;
inline constexpr std::uint8_t short_jump_if = 0x70;
inline constexpr std::uint8_t jump_if = 0x80;  // After `escape`.
inline constexpr std::uint8_t escape = 0x0F;

// `jmp [rip + ...]`, followed by the 4-byte distance to the word that holds the target.
inline constexpr std::array<std::uint8_t, 2> jump_through_memory = {0xFF, 0x25};

inline constexpr std::uint8_t breakpoint = 0xCC;

}  // namespace rootwalk::emit::opcode
