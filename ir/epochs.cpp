#include "ir/epochs.h"

#include <vector>

namespace rootwalk::ir {

// Epoch i is the one that block i would start if it had one of its own. After those comes one for
// each safepoint.
Epochs::Epochs(const Function& function, const Graph& graph, std::span<const ValueId> safepoints)
    : function_(function),
      count_(function.blocks.size()),
      before_(function.values.size()),
      after_(function.values.size()) {
  for (const ValueId safepoint : safepoints) after_[safepoint] = Epoch{count_++};
  for (const ValueId parameter : function.parameters()) {
    after_[parameter] = Epoch{entry_block.index};
  }

  const std::vector<Node> reachable = reverse_postorder(graph);
  const std::vector<Node> originals = flow_of_epochs(graph, reachable).find_originals(count_);
  for (const Node block : reachable) {
    Epoch epoch{originals[block]};
    for (const ValueId instruction : function.blocks[BlockId{block}].instructions) {
      before_[instruction] = epoch;
      if (after_[instruction]) epoch = after_[instruction];  // It is a safepoint.
      after_[instruction] = epoch;
    }
  }
}

// Each block starts with an epoch of its own, which is like a phi of those that its predecessors
// end in. Most of these only pass one epoch along, and will be seen through.
CopyGraph Epochs::flow_of_epochs(const Graph& graph, std::span<const Node> reachable) const {
  CopyGraph flow;
  flow.reserve(3 * reachable.size());
  flow.add_source(entry_block.index);
  for (const Node block : reachable) {
    Node last = block;
    for (const ValueId instruction : function_.blocks[BlockId{block}].instructions) {
      if (after_[instruction]) last = after_[instruction].index;
    }
    if (last != block) flow.add_source(last);
    for (const Node successor : graph.successors(block)) flow.add_copy(last, successor);
  }
  return flow;
}

Epoch Epochs::at_start(BlockId block) const {
  return before_[function_.blocks[block].instructions.front()];
}

Epoch Epochs::at_end(BlockId block) const {
  const ValueId terminator = function_.terminator(block);
  return before_[terminator] ? after_[terminator] : Epoch{};
}

}  // namespace rootwalk::ir
