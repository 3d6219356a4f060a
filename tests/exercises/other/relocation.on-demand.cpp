// Looks each name up backward from its reader, and makes a merge only where that meets a join.
#include "passes/steps/relocation.h"

#include <map>
#include <utility>

namespace rootwalk::steps {
namespace {

struct Names {
  const Flow& flow;
  Relocations& answer;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> relocates, merges;

  Version at_end(std::uint32_t block, std::uint32_t reference) {
    return at({block, flow.blocks[block].end_safepoint}, reference);
  }

  Version at(FlowPoint point, std::uint32_t reference) {
    const FlowBlock& block = flow.blocks[point.block];
    if (point == flow.references[reference].definition) return {VersionKind::Original, 7};
    if (point.next_safepoint != block.first_safepoint) {
      return {VersionKind::Relocated, relocates.at({point.next_safepoint - 1, reference})};
    }
    if (block.predecessors.size() == 1) return at_end(block.predecessors[0], reference);
    const auto [entry, is_new] = merges.try_emplace({point.block, reference}, answer.merges.size());
    if (is_new) {
      answer.merges.push_back({point.block, reference});
      for (const std::uint32_t from : block.predecessors) {
        answer.merge_inputs.push_back({entry->second, from, at_end(from, reference)});
      }
    }
    return {VersionKind::Merged, entry->second};
  }
};

}  // namespace

void plan_relocations(const Flow& flow, const LiveSets& live, Relocations& answer) {
  Names names{flow, answer};
  for (std::uint32_t safepoint = flow.safepoints.size(); safepoint-- > 0;) {
    for (const std::uint32_t reference : live.across[safepoint]) {
      names.relocates[{safepoint, reference}] = answer.relocates.size();
      answer.relocates.push_back({safepoint, reference});
    }
  }
  for (Relocate& relocate : answer.relocates) {
    std::uint32_t block = 0;
    while (flow.blocks[block].end_safepoint <= relocate.safepoint) ++block;
    relocate.before = names.at({block, relocate.safepoint}, relocate.reference);
  }
  for (std::uint32_t use = 0; use < flow.uses.size(); ++use) {
    answer.uses[use] = names.at(flow.uses[use].point, flow.uses[use].reference);
  }
}

}  // namespace rootwalk::steps
