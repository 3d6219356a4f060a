// The classic method: a set for each block, until none changes.
#include "passes/steps/liveness.h"

#include <set>

void rootwalk::steps::find_liveness(const Flow& flow, Liveness& answer) {
  std::vector<std::set<std::uint32_t>> live_in(flow.blocks.size());
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    answer = {};
    for (std::uint32_t number = flow.blocks.size(); number-- > 0;) {
      const FlowBlock& block = flow.blocks[number];
      std::set<std::uint32_t> live;
      for (const auto next : block.successors)
        live.insert(live_in[next].begin(), live_in[next].end());
      for (const auto reference : live) answer.live_out.push_back({number, reference});
      for (FlowPoint point{number, block.end_safepoint};;) {
        for (const FlowUse& use : flow.uses) {
          if (use.point == point) live.insert(use.reference);
        }
        std::erase_if(live, [&](auto each) { return flow.references[each].definition == point; });
        if (point.next_safepoint-- == block.first_safepoint) break;
        for (const auto reference : live)
          answer.across.push_back({point.next_safepoint, reference});
      }
      for (const auto reference : live) answer.live_in.push_back({number, reference});
      has_changed |= live != live_in[number];
      live_in[number] = live;
    }
  }
}
