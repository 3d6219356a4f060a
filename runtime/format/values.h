// How a language packs its values into words, as --tag-bits and --numbers describe it.
//
// Say the tag bits are 7, and the numbers are 1:1. Then 0x1004 is the object at 0x1000 with the tag
// 4, and when that object moves to 0x2000 the word becomes 0x2004. But 0x1005 is a number, which no
// collection changes, though it looks like an address in the same object.
#pragma once

#include <cstdint>

namespace rootwalk::runtime {

struct ValueFormat {
  std::uint64_t tag_bits = 0;
  std::uint64_t number_mask = 0;  // 0 if no word is declared to be a number.
  std::uint64_t number_pattern = 0;

  constexpr bool is_number(std::uint64_t word) const {
    return number_mask != 0 && (word & number_mask) == number_pattern;
  }
  constexpr std::uint64_t tag_of(std::uint64_t word) const { return word & tag_bits; }
  constexpr std::uint64_t untagged(std::uint64_t word) const { return word & ~tag_bits; }

  bool operator==(const ValueFormat&) const = default;
};

// An object file states a format by holding one in a note of this type, beside the note of
// global_roots.h. So it needs no symbol, and every object of a program can be asked.
inline constexpr std::uint32_t value_format_note_type = 2;

}  // namespace rootwalk::runtime
