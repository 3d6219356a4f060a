// Random programs over the whole accepted input, each free of undefined behaviour and poison, so
// that it has exactly one right output.
//
// A program is made of *parts*: functions, parameters, statements, phis. Each has a key that
// depends only on its place in the program, and makes its random choices from that key. So a part
// can be left out while the others stay nearly as they were, and the result is still a valid
// program. That is all that shrinking needs.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "course/random/values.h"

namespace rootwalk::random {

struct Recipe {
  std::uint64_t seed = 0;
  std::set<Key> omitted;
};

struct Module {
  std::string text;  // Not yet rewritten. Its `main` runs each program in turn.
  // The same programs for the *oracle*, which gives the right output: a compiler that knows nothing
  // of collection, with the runtime of tests/random/oracle, whose objects never move.
  std::string oracle_text;
  std::vector<Key> parts;  // Each comes before the parts inside it.
};

Module generate(std::span<const Recipe> programs);

// Leaves out parts for as long as the program still fails.
Recipe shrink(Recipe recipe, const std::function<bool(const Module&)>& fails);

}  // namespace rootwalk::random
