#include "passes/steps/poll_placement.h"

#include <optional>

namespace rootwalk::steps {

std::vector<BackEdge> place_polls(std::span<const PollBlock> blocks) {
  // For each block, the nearest one with a safepoint that lies on every path to it. A call on only
  // some paths is no use: the loop might take another one for ever.
  std::vector<std::optional<std::uint32_t>> last_call(blocks.size());
  std::vector<BackEdge> back_edges;

  for (std::uint32_t block = 0; block < blocks.size(); ++block) {
    last_call[block] = blocks[block].has_safepoint ? block : last_call[blocks[block].dominator];

    for (const std::uint32_t successor : blocks[block].successors) {
      if (successor > block) continue;
      BackEdge edge{.latch = block, .header = successor};
      if (blocks[edge.header].heads_short_loop) {
        edge.verdict = BackEdgeVerdict::ShortLoop;
      } else if (last_call[block] && *last_call[block] >= edge.header) {
        edge.verdict = BackEdgeVerdict::AlwaysCalls;
        edge.calling_block = *last_call[block];
      }
      back_edges.push_back(edge);
    }
  }
  return back_edges;
}

}  // namespace rootwalk::steps
