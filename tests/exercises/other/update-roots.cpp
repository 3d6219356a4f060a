// In place, with no copy of the frame: derived pointers become distances, the bases move, and the
// distances become pointers again. Each slot is changed once in each round.
#include <map>
#include <set>

#include "runtime/steps/update_roots.h"

namespace rootwalk::steps {

void update_roots(std::span<const RootPair> pairs, MoveObject move) {
  std::set<std::uint64_t*> bases;
  for (const RootPair& pair : pairs) {
    if (*pair.base != 0) bases.insert(pair.base);
  }
  std::map<std::uint64_t*, std::uint64_t*> base_of;
  for (const RootPair& pair : pairs) {
    if (bases.contains(pair.base) && !bases.contains(pair.derived)) {
      base_of[pair.derived] = pair.base;
    }
  }
  for (const auto& [derived, base] : base_of) *derived -= *base;
  for (std::uint64_t* base : bases) *base = move(*base);
  for (const auto& [derived, base] : base_of) *derived += *base;
}

}  // namespace rootwalk::steps
