#include "ir/parse/numbers.h"

#include <bit>
#include <cmath>
#include <cstdlib>
#include <string>

#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

// At least 16 for what is no digit.
unsigned digit_value(char letter) {
  if (is_digit(letter)) return letter - '0';
  if (letter >= 'a') return letter - 'a' + 10;
  return letter >= 'A' ? letter - 'A' + 10 : 16;
}

}  // namespace

std::optional<Wide> integer_bits(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  const bool is_signed_hex = text.starts_with("s0x");
  const unsigned base = is_signed_hex || text.starts_with("u0x") ? 16 : 10;
  if (is_negative) text.remove_prefix(1);
  if (base == 16) text.remove_prefix(3);
  if (text.empty()) return std::nullopt;
  Wide value = 0;
  for (const char letter : text) {
    const unsigned digit = digit_value(letter);
    if (digit >= base) return std::nullopt;
    value = value * base + digit;
  }
  if (is_signed_hex && value != 0) {  // The highest bit that is set is the sign.
    for (Wide bit = Wide{1} << 127; (value & bit) == 0; bit >>= 1) value |= bit;
  }
  return is_negative ? -value : value;
}

std::optional<std::uint64_t> double_bits(std::string_view text) {
  if (text.starts_with("0x")) return numeral_value(text.substr(2), 16);
  // Not every standard library has `from_chars` for doubles, and `strtod` must be kept from
  // reading C's hexadecimal. As in LLVM, a number that is out of range becomes infinity or zero.
  if (text.empty() || text.find_first_of("xX") != std::string_view::npos) return std::nullopt;
  const std::string terminated(text);
  char* end = nullptr;
  const double value = std::strtod(terminated.c_str(), &end);
  if (*end != '\0') return std::nullopt;
  return std::bit_cast<std::uint64_t>(value);
}

std::optional<std::uint32_t> float_bits(std::string_view text) {
  const std::optional<std::uint64_t> bits = double_bits(text);
  if (!bits) return std::nullopt;
  // Converting a signalling NaN would make it quiet, so its fields are moved one by one.
  const auto value = std::bit_cast<double>(*bits);
  const auto sign = static_cast<std::uint32_t>(*bits >> 63) << 31;
  const auto fraction = static_cast<std::uint32_t>(*bits >> 29) & 0x7FFFFF;
  constexpr std::uint32_t highest_exponent = 0xFF << 23;
  if (std::isnan(value) && fraction != 0) return sign | highest_exponent | fraction;
  return std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

}  // namespace rootwalk::ir
