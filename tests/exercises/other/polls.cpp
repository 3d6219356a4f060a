// Ignores `dominator`. A block is on every path to the latch if the latch can't be reached without
// it.
#include "passes/steps/poll_placement.h"

namespace rootwalk::steps {

static bool is_on_every_path(std::span<const PollBlock> blocks, std::uint32_t block,
                             std::uint32_t latch) {
  std::vector<bool> is_reached(blocks.size());
  for (std::vector<std::uint32_t> pending = {0}; !pending.empty();) {
    const std::uint32_t next = pending.back();
    pending.pop_back();
    if (next == block || is_reached[next]) continue;
    is_reached[next] = true;
    pending.insert(pending.end(), blocks[next].successors.begin(), blocks[next].successors.end());
  }
  return !is_reached[latch];
}

std::vector<BackEdge> place_polls(std::span<const PollBlock> blocks) {
  std::vector<BackEdge> edges;
  for (std::uint32_t latch = 0; latch < blocks.size(); ++latch) {
    for (const std::uint32_t header : blocks[latch].successors) {
      if (header > latch) continue;
      BackEdge edge{latch, header, BackEdgeVerdict::Poll, UINT32_MAX};
      for (std::uint32_t block = header; block <= latch; ++block) {
        if (!blocks[block].has_safepoint || !is_on_every_path(blocks, block, latch)) continue;
        edge = {latch, header, BackEdgeVerdict::AlwaysCalls, block};
      }
      if (blocks[header].heads_short_loop) edge.verdict = BackEdgeVerdict::ShortLoop;
      edges.push_back(edge);
    }
  }
  return edges;
}

}  // namespace rootwalk::steps
