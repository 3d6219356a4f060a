// Arithmetic on sizes and bit patterns, which every stage needs.
#pragma once

#include <concepts>
#include <cstdint>

namespace rootwalk {

// The first multiple of `alignment`, a power of two, that is at least `offset`.
template <std::integral Offset>
constexpr Offset align_up(Offset offset, std::uint64_t alignment) {
  return static_cast<Offset>((static_cast<std::uint64_t>(offset) + alignment - 1) & -alignment);
}

// What is left of an address's alignment `offset` bytes further on.
constexpr std::uint64_t alignment_at(std::uint64_t alignment, std::uint64_t offset) {
  return (alignment | offset) & -(alignment | offset);
}

// The word that has its lowest `bits` bits set, and no others.
constexpr std::uint64_t low_mask(unsigned bits) {
  return bits >= 64 ? UINT64_MAX : (std::uint64_t{1} << bits) - 1;
}

// The lowest `bits` bits of a word, read as a signed number.
constexpr std::int64_t sign_extend(std::uint64_t word, unsigned bits) {
  const unsigned spare = bits < 64 ? 64 - bits : 0;
  return static_cast<std::int64_t>(word << spare) >> spare;
}

// Whether a number fits the 32 signed bits that x86-64 has for an immediate or a displacement.
constexpr bool fits_immediate(std::int64_t value) {
  return value == static_cast<std::int32_t>(value);
}

}  // namespace rootwalk
