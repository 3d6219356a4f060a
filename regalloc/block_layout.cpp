#include "regalloc/block_layout.h"

#include <algorithm>

namespace rootwalk::regalloc {

void lay_out_blocks(machine::Function& function, const Flow& flow) {
  // The block at place p has rank 3p + 1, which leaves room just before it and just after.
  std::vector<std::pair<std::uint32_t, BlockId>> ranked;
  ranked.reserve(function.blocks.size());
  const auto rank_of = [&](BlockId block) { return 3 * flow.loops.place(block.index) + 1; };
  for (const ir::Node node : flow.order()) {
    const BlockId block{node};
    const ir::LoopId loop = flow.loops.innermost(node);
    ranked.emplace_back(rank_of(block), block);
    for (const machine::Edge& edge : function.successors(block)) {
      if (edge.target.index < flow.graph.size()) continue;
      // Moves on a back edge fall into the header, and moves on the way out stay outside the loop.
      const BlockId target = function.successors(edge.target)[0].target;
      const bool ends_trip =
          rank_of(target) <= rank_of(block) || (loop && !flow.loops.contains(loop, target.index));
      ranked.emplace_back(ends_trip ? rank_of(target) - 1 : rank_of(block) + 1, edge.target);
    }
  }
  std::sort(ranked.begin(), ranked.end());
  for (const bool is_cold : {false, true}) {
    for (const auto& [rank, block] : ranked) {
      if (function.blocks[block].is_cold == is_cold) function.layout.push_back(block);
    }
  }

  for (const ir::LoopId loop : flow.loops.ids()) {
    machine::Block& header = function.blocks[BlockId{flow.loops[loop].header}];
    if (!flow.loops[loop].is_innermost || header.is_cold) continue;
    // The loop starts at the last block of back-edge moves before its header, if there is one.
    const std::uint32_t rank = rank_of(BlockId{flow.loops[loop].header});
    const auto before =
        std::lower_bound(ranked.begin(), ranked.end(), std::pair{rank, BlockId{0}}) - 1;
    const bool has_moves = before->first == rank - 1 && !function.blocks[before->second].is_cold;
    (has_moves ? function.blocks[before->second] : header).is_aligned = true;
  }
}

}  // namespace rootwalk::regalloc
