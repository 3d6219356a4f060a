// A merge for every reference that is live into a block, whether it moves or not.
#include "passes/steps/relocation.h"

#include <map>

void rootwalk::steps::plan_relocations(const Flow& flow, const LiveSets& live,
                                       Relocations& answer) {
  std::vector<std::map<std::uint32_t, Version>> versions(flow.blocks.size());
  for (std::uint32_t block = flow.blocks.size(); block-- > 0;) {
    auto& current = versions[block];
    for (const auto reference : live.live_in[block]) {
      current[reference] = {VersionKind::Merged, static_cast<std::uint32_t>(answer.merges.size())};
      answer.merges.push_back({block, reference});
    }
    for (FlowPoint point{block, flow.blocks[block].first_safepoint};; ++point.next_safepoint) {
      for (std::uint32_t use = 0; use < flow.uses.size(); ++use) {
        if (flow.uses[use].point == point) answer.uses[use] = current[flow.uses[use].reference];
      }
      if (point.next_safepoint == flow.blocks[block].end_safepoint) break;
      for (const auto reference : live.across[point.next_safepoint]) {
        const std::uint32_t index = answer.relocates.size();
        answer.relocates.push_back({point.next_safepoint, reference, current[reference]});
        current[reference] = {VersionKind::Relocated, index};
      }
    }
  }
  for (std::uint32_t merge = 0; merge < answer.merges.size(); ++merge) {
    for (const auto from : flow.blocks[answer.merges[merge].block].predecessors) {
      answer.merge_inputs.push_back({merge, from, versions[from][answer.merges[merge].reference]});
    }
  }
}
