#include "regalloc/block_layout.h"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace rootwalk::regalloc {
namespace {

// Where a block goes: at a place in the allocator's line, or just to one side of it.
struct Rank {
  enum class Side : std::uint8_t { Before, At, After };
  std::uint32_t place = 0;
  Side side = Side::At;
  BlockId block;

  auto operator<=>(const Rank&) const = default;
};

// Moves on a back edge fall into the header, and moves on the way out of a loop stay outside it.
// Any others follow the block that they leave.
Rank rank_of_moves(const machine::Function& function, const Flow& flow, BlockId from,
                   BlockId moves) {
  const BlockId to = function.successors(moves)[0].target;
  const ir::LoopId loop = flow.loops.innermost(from.index);
  const bool is_back_edge = flow.place_of(to) <= flow.place_of(from);
  const bool leaves_loop = loop && !flow.loops.contains(loop, to.index);
  if (is_back_edge || leaves_loop) return {flow.place_of(to), Rank::Side::Before, moves};
  return {flow.place_of(from), Rank::Side::After, moves};
}

// An innermost loop starts at the last block of moves before its header, if there is one.
void align_loops(machine::Function& function, const Flow& flow, const std::vector<Rank>& ranks) {
  for (std::size_t index = 1; index < ranks.size(); ++index) {
    const auto [place, side, header] = ranks[index];
    if (side != Rank::Side::At || function.blocks[header].is_cold) continue;
    const ir::LoopId loop = flow.loop_headed_by(header);
    if (!loop || !flow.loops[loop].is_innermost) continue;
    const Rank& before = ranks[index - 1];
    const bool has_moves = before.place == place && !function.blocks[before.block].is_cold;
    function.blocks[has_moves ? before.block : header].is_aligned = true;
  }
}

}  // namespace

void lay_out_blocks(machine::Function& function, const Flow& flow) {
  std::vector<Rank> ranks;
  ranks.reserve(function.blocks.size());
  for (const ir::Node node : flow.order()) {
    const BlockId block{node};
    ranks.push_back({flow.place_of(block), Rank::Side::At, block});
    for (const machine::Edge& edge : function.successors(block)) {
      const bool is_added = edge.target.index >= flow.graph.size();
      if (is_added) ranks.push_back(rank_of_moves(function, flow, block, edge.target));
    }
  }
  std::sort(ranks.begin(), ranks.end());

  for (const bool is_cold : {false, true}) {
    for (const Rank& rank : ranks) {
      if (function.blocks[rank.block].is_cold != is_cold) continue;
      function.layout.push_back(rank.block);
    }
  }
  align_loops(function, flow, ranks);
}

}  // namespace rootwalk::regalloc
