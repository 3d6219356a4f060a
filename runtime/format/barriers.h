// The ELF note in which an object says whether its code has write barriers.
//
// One object that has them makes the program's collector generational, and then all must have them.
// Other compilers' objects have no note, but they have a stack map table. So a note *vouches* for
// its own object's table, and a table that none vouches for belongs to code without barriers.
#pragma once

#include <cstdint>
#include <string_view>

namespace rootwalk::barriers {

inline constexpr std::string_view note_section = ".note.rootwalk.barriers";
inline constexpr std::uint32_t note_type = 3;  // Its owner is that of global_roots.h.

struct Note {
  // From this field to the first function in the object's table. An object with no table gives 0 if
  // it has barriers, and otherwise any of its functions, for the runtime to name.
  std::int32_t distance_to_code = 0;
  std::uint32_t has_barriers = 0;
};

}  // namespace rootwalk::barriers
