// Bytes as a listing shows them.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace rootwalk::viz {

std::string hex(std::span<const std::uint8_t> bytes);  // `48 89 c7`

}  // namespace rootwalk::viz
