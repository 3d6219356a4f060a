// The numbers of DWARF's call frame instructions and pointer encodings that emission uses.
#pragma once

#include <cstdint>

namespace rootwalk::emit {

namespace cfa {
// These three take their first operand in their low six bits.
inline constexpr std::uint8_t advance = 0x40, offset = 0x80, restore = 0xC0;
inline constexpr std::uint8_t advance_1 = 0x02, advance_2 = 0x03, advance_4 = 0x04;
inline constexpr std::uint8_t define = 0x0C, define_offset = 0x0E;
}  // namespace cfa

namespace encoding {
inline constexpr std::uint8_t omitted = 0xFF;
inline constexpr std::uint8_t unsigned_leb = 0x01;
inline constexpr std::uint8_t relative_32 = 0x1B;
inline constexpr std::uint8_t indirect_relative_32 = 0x9B;  // Leads to a word with the address.
}  // namespace encoding

}  // namespace rootwalk::emit
