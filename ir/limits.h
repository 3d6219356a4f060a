// The sizes past which input is refused. Each is well above what real files bring.
#pragma once

#include <cstdint>

namespace rootwalk::limits {

inline constexpr std::uint64_t file_bytes = 256U << 20;
inline constexpr std::uint32_t nesting = 256;  // Of types, constants and metadata.
inline constexpr std::uint32_t integer_bits = 128;
inline constexpr std::uint32_t vector_lanes = 1024;
inline constexpr std::uint32_t scalars_in_value = 4096;  // Of a struct or array held as one value.
inline constexpr std::uint32_t parts_in_value = 16384;   // Its members at every depth, even empty.
inline constexpr std::uint64_t data_bytes = 1U << 30;    // Of all of a module's globals.
inline constexpr std::uint32_t global_root_runs = 1U << 22;  // See emit/globals.h.
inline constexpr std::uint32_t frame_bytes = 1U << 30;
inline constexpr std::uint32_t sled_bytes = 1U << 16;

}  // namespace rootwalk::limits
