// An allocation is itself a safepoint, so at most one object is fresh at a time. All that we need
// to know of a point is which safepoint came last.
#include "passes/steps/barrier_placement.h"

namespace rootwalk::steps {
namespace {

using LastSafepoint = std::optional<std::uint32_t>;

// For the start of each block, the safepoint that is the last on every path to it, if one is. A
// block takes the first answer that reaches it, and drops that if another path disagrees. So each
// block is visited at most twice.
std::vector<LastSafepoint> find_last_safepoints(std::span<const BarrierBlock> blocks) {
  std::vector<LastSafepoint> on_entry(blocks.size());
  std::vector<bool> is_reached(blocks.size());
  std::vector<std::uint32_t> pending = {0};
  while (!pending.empty()) {
    const std::uint32_t block = pending.back();
    pending.pop_back();
    const LastSafepoint own = blocks[block].last_safepoint;
    const LastSafepoint on_exit = own ? own : on_entry[block];

    for (const std::uint32_t next : blocks[block].successors) {
      if (is_reached[next] && (!on_entry[next] || on_entry[next] == on_exit)) continue;
      on_entry[next] = is_reached[next] ? std::nullopt : on_exit;
      is_reached[next] = true;
      pending.push_back(next);
    }
  }
  return on_entry;
}

BarrierVerdict judge_store(const BarrierStore& store, LastSafepoint on_entry) {
  if (store.is_outside_heap) return BarrierVerdict::OutsideHeap;
  if (store.value == Stored::Constant) return BarrierVerdict::Constant;
  if (store.value == Stored::Number) return BarrierVerdict::Number;
  const LastSafepoint last = store.last_safepoint ? store.last_safepoint : on_entry;
  return last && last == store.allocation ? BarrierVerdict::FreshObject : BarrierVerdict::Barrier;
}

}  // namespace

std::vector<BarrierVerdict> place_barriers(std::span<const BarrierBlock> blocks,
                                           std::span<const BarrierStore> stores) {
  const std::vector<LastSafepoint> on_entry = find_last_safepoints(blocks);
  std::vector<BarrierVerdict> verdicts;
  verdicts.reserve(stores.size());
  for (const BarrierStore& store : stores) {
    verdicts.push_back(judge_store(store, on_entry[store.block]));
  }
  return verdicts;
}

}  // namespace rootwalk::steps
