// The Sprig programs that an answer to `front-end` is tried on. Each takes an input from 3 to 12.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace rootwalk::sprig {

struct Lesson {
  std::string_view text;  // Its comment says what it is after.
  // At some moment, the program has as many pairs or closures still to use as its input says. What
  // is in them can't be known beforehand, so no compiler can do without them.
  bool fills_the_heap = false;
};

// In the order in which a learner writes the cases: each needs little that earlier ones didn't.
std::span<const Lesson> lessons();

// A few definitions, each of about `size` operations, and a `print` for each. It never uses a value
// of the wrong sort, and it ends, though perhaps not soon.
std::string random_program(std::uint64_t seed, int size);

}  // namespace rootwalk::sprig
