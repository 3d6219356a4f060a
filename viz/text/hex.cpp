#include "viz/text/hex.h"

#include <fmt/core.h>

#include "ir/prose.h"

namespace rootwalk::viz {

std::string hex(std::span<const std::uint8_t> bytes) {
  std::string text;
  for (const std::uint8_t byte : bytes) append(text, fmt::format("{:02x}", byte), " ");
  return text;
}

}  // namespace rootwalk::viz
