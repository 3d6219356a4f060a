// Appending little-endian numbers to a list of bytes.
//
// Answers to the exercise `encode` include this header, so it and ir/bits.h need only the
// standard library.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/bits.h"

namespace rootwalk::emit {

using rootwalk::align_up;

class ByteWriter {
 public:
  explicit ByteWriter(std::vector<std::uint8_t>& bytes) : bytes_(bytes) {}

  std::uint32_t offset() const { return static_cast<std::uint32_t>(bytes_.size()); }

  void u8(std::uint8_t value) { bytes_.push_back(value); }
  void u16(std::uint16_t value) { u8(value), u8(value >> 8); }
  void u32(std::uint32_t value) { u16(value), u16(value >> 16); }
  void u64(std::uint64_t value) { u32(value), u32(value >> 32); }
  void append(std::span<const std::uint8_t> more) {
    bytes_.insert(bytes_.end(), more.begin(), more.end());
  }
  void align(std::uint32_t alignment, std::uint8_t filler = 0) {
    bytes_.resize(align_up(bytes_.size(), alignment), filler);
  }

  // DWARF's numbers: seven bits to a byte, with the top bit set on all but the last.
  void unsigned_leb(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) u8(value | 0x80);
    u8(value);
  }
  void signed_leb(std::int64_t value) {
    for (; value < -0x40 || value >= 0x40; value >>= 7) u8(value | 0x80);
    u8(value & 0x7F);
  }

  void overwrite_u32(std::uint32_t offset, std::uint32_t value) {
    for (unsigned i = 0; i < 4; ++i) bytes_[offset + i] = value >> (8 * i);
  }

 private:
  std::vector<std::uint8_t>& bytes_;
};

}  // namespace rootwalk::emit
