// Makes a failing program small, by leaving out its parts.
#include <algorithm>
#include <utility>

#include "random/generator.h"

namespace rootwalk::random {

// Tries to leave out runs of parts, from half of them down to one, and then starts again.
Recipe shrink(Recipe recipe, const std::function<bool(const Module&)>& fails) {
  std::vector<Key> parts = generate({&recipe, 1}).parts;
  for (bool has_shrunk = true; has_shrunk;) {
    has_shrunk = false;
    for (std::size_t run = (parts.size() + 1) / 2; run > 0; run /= 2) {
      for (std::size_t first = 0; first < parts.size();) {
        Recipe smaller = recipe;
        smaller.omitted.insert(parts.begin() + first,
                               parts.begin() + std::min(first + run, parts.size()));
        Module module = generate({&smaller, 1});
        if (fails(module)) {
          recipe = std::move(smaller);
          parts = std::move(module.parts);
          has_shrunk = true;
        } else {
          first += run;
        }
      }
    }
  }
  return recipe;
}

}  // namespace rootwalk::random
