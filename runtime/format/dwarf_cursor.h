// Reading the numbers in an unwind table or an exception table, one after another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace rootwalk::dwarf {

inline constexpr int bits_in_leb_byte = 7;
inline constexpr std::uint8_t more_bytes_follow = 0x80;

// Reads bytes without checking them: the tables are part of the running program, and are as
// trustworthy as its code.
struct Cursor {
  const std::uint8_t* next = nullptr;
  const std::uint8_t* end = nullptr;

  bool at_end() const { return next >= end; }

  template <typename T>
  T read() {
    T value;
    std::memcpy(&value, next, sizeof value);
    next += sizeof value;
    return value;
  }

  // DWARF's numbers: seven bits to a byte, with the top bit set on all but the last.
  std::uint64_t read_unsigned_leb() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += bits_in_leb_byte) {
      const auto byte = read<std::uint8_t>();
      value |= static_cast<std::uint64_t>(byte & ~more_bytes_follow) << shift;
      if ((byte & more_bytes_follow) == 0) break;
    }
    return value;
  }

  std::int64_t read_signed_leb() {
    const std::uint8_t* start = next;
    const std::uint64_t value = read_unsigned_leb();
    const std::ptrdiff_t unused_bits = 64 - bits_in_leb_byte * (next - start);
    if (unused_bits <= 0) return static_cast<std::int64_t>(value);
    return static_cast<std::int64_t>(value << unused_bits) >> unused_bits;
  }

  // A length, and then that many bytes.
  Cursor read_block() {
    const std::size_t size = read_unsigned_leb();
    const Cursor block{next, next + size};
    next = block.end;
    return block;
  }
};

}  // namespace rootwalk::dwarf
