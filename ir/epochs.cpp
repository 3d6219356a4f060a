#include "ir/epochs.h"

#include <vector>

#include "ir/dominators.h"

namespace rootwalk::ir {
namespace {

// Epochs are numbered so: first the root that `find_originals` wants, then one for the start of
// each block, and then one for each safepoint.
constexpr Node root = 0;
constexpr Node start_of(Node block) { return root + 1 + block; }

}  // namespace

Epochs::Epochs(const Function& function, const Graph& graph, std::span<const ValueId> safepoints)
    : function_(function),
      count_(start_of(function.blocks.size())),
      before_(function.values.size()),
      after_(function.values.size()) {
  for (const ValueId safepoint : safepoints) after_[safepoint] = Epoch{count_++};
  for (const ValueId parameter : function.parameters()) {
    after_[parameter] = Epoch{start_of(entry_block.index)};
  }

  const std::vector<Node> reachable = reverse_postorder(graph);
  const std::vector<Node> originals = find_originals(flow_of_epochs(graph, reachable));
  for (const Node block : reachable) {
    Epoch epoch{originals[start_of(block)]};
    for (const ValueId instruction : function.blocks[BlockId{block}].instructions) {
      before_[instruction] = epoch;
      if (after_[instruction]) epoch = after_[instruction];  // It is a safepoint.
      after_[instruction] = epoch;
    }
  }
}

// Each block starts with an epoch of its own, which is like a phi of those that its predecessors
// end in. Most of these only pass one epoch along, and will be seen through.
Graph Epochs::flow_of_epochs(const Graph& graph, std::span<const Node> reachable) const {
  std::vector<Graph::Edge> edges{{root, start_of(entry_block.index)}};
  for (const Node block : reachable) {
    Node last = start_of(block);
    for (const ValueId instruction : function_.blocks[BlockId{block}].instructions) {
      if (after_[instruction]) last = after_[instruction].index;
    }
    if (last != start_of(block)) edges.emplace_back(root, last);
    for (const Node successor : graph.successors(block)) {
      edges.emplace_back(last, start_of(successor));
    }
  }
  return {count_, edges};
}

Epoch Epochs::at_start(BlockId block) const {
  return before_[function_.blocks[block].instructions.front()];
}

Epoch Epochs::at_end(BlockId block) const {
  const ValueId terminator = function_.terminator(block);
  return before_[terminator] ? after_[terminator] : Epoch{};
}

}  // namespace rootwalk::ir
