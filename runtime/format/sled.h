// The call that rw_patch_call writes at the end of a sled of nops: `mov r11, target; call r11`.
// r11 is the one scratch register that carries no argument.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace rootwalk::sled {

// The eight bytes of the target stand between these two.
inline constexpr std::array<std::uint8_t, 2> move_to_r11 = {0x49, 0xBB};
inline constexpr std::array<std::uint8_t, 3> call_r11 = {0x41, 0xFF, 0xD3};
inline constexpr std::size_t call_size = move_to_r11.size() + 8 + call_r11.size();

}  // namespace rootwalk::sled
