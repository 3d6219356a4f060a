// The bits that a number in the text stands for. Each function gives nothing for any other text.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace rootwalk::ir {

using Wide = __uint128_t;  // Holds the widest integer.

// Decimal, or hexadecimal after `u0x` or `s0x`. Wraps, as LLVM does.
std::optional<Wide> integer_bits(std::string_view text);

// Decimal, or the bits themselves after `0x`.
std::optional<std::uint64_t> double_bits(std::string_view text);

// A float is written as the double of the same value.
std::optional<std::uint32_t> float_bits(std::string_view text);

}  // namespace rootwalk::ir
