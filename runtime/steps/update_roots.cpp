#include "runtime/steps/update_roots.h"

#include <vector>

namespace rootwalk::steps {
namespace {

struct Rewrite {
  RootPair slots;
  std::uint64_t base;
  std::uint64_t derived;
};

// Kept between calls, so that a frame costs no allocation. Never destroyed, because a program may
// still collect while it exits.
std::vector<Rewrite>& empty_rewrites() {
  static auto& rewrites = *new std::vector<Rewrite>;
  rewrites.clear();
  return rewrites;
}

}  // namespace

void update_roots(std::span<const RootPair> pairs, MoveObject move) {
  // Read everything before writing anything. Pairs share slots, and the distance from a base that
  // is already rewritten to a derived pointer that isn't would span the two spaces.
  std::vector<Rewrite>& rewrites = empty_rewrites();
  for (const RootPair& pair : pairs) {
    const std::uint64_t base = *pair.base;
    if (base == 0) continue;
    const std::uint64_t distance = *pair.derived - base;
    const std::uint64_t new_base = move(base);
    rewrites.push_back({pair, new_base, new_base + distance});
  }

  for (Rewrite& rewrite : rewrites) {
    *rewrite.slots.base = rewrite.base;
    *rewrite.slots.derived = rewrite.derived;
    rewrite = {};  // A report searches memory for a stale address, and must not find it here.
  }
}

}  // namespace rootwalk::steps
