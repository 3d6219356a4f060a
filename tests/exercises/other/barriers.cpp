// Searches backward from each store, as the hints suggest.
#include "passes/steps/barrier_placement.h"

#include <algorithm>
#include <set>

namespace rootwalk::steps {

static bool is_fresh(std::span<const BarrierBlock> blocks, const BarrierStore& store) {
  if (!store.allocation) return false;
  if (store.last_safepoint) return store.last_safepoint == store.allocation;
  std::set<std::uint32_t> visited;
  for (std::vector<std::uint32_t> pending = {store.block}; !pending.empty();) {
    const std::uint32_t block = pending.back();
    pending.pop_back();
    for (std::uint32_t from = 0; from < blocks.size(); ++from) {
      if (std::ranges::count(blocks[from].successors, block) == 0) continue;
      if (blocks[from].last_safepoint.value_or(*store.allocation) != store.allocation) return false;
      if (!blocks[from].last_safepoint && visited.insert(from).second) pending.push_back(from);
    }
  }
  return true;
}

std::vector<BarrierVerdict> place_barriers(std::span<const BarrierBlock> blocks,
                                           std::span<const BarrierStore> stores) {
  std::vector<BarrierVerdict> verdicts;
  for (const BarrierStore& store : stores) {
    BarrierVerdict& verdict = verdicts.emplace_back(BarrierVerdict::Barrier);
    if (is_fresh(blocks, store)) verdict = BarrierVerdict::FreshObject;
    if (store.value == Stored::Number) verdict = BarrierVerdict::Number;
    if (store.value == Stored::Constant) verdict = BarrierVerdict::Constant;
    if (store.is_outside_heap) verdict = BarrierVerdict::OutsideHeap;
  }
  return verdicts;
}

}  // namespace rootwalk::steps
