#include "verify/line.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/graph.h"

namespace rootwalk::verify {

RankTree::RankTree(std::vector<Rank> parents)
    : parents_(std::move(parents)), leaps_(parents_.size()) {
  std::vector<std::uint32_t> lengths(parents_.size());  // Of the leaps.
  for (Rank node = 1; node < parents_.size(); ++node) {
    const Rank parent = parents_[node];
    const bool joins_two = parent != 0 && lengths[parent] == lengths[leaps_[parent]];
    leaps_[node] = joins_two ? leaps_[leaps_[parent]] : parent;
    lengths[node] = joins_two ? 2 * lengths[parent] + 1 : 1;
  }
}

Line::Line(const Code& code) : code_(code), ranks_(code.function.blocks.size(), no_index) {
  const ir::Graph graph = control_flow_graph(code.function);
  const ir::Loops loops(graph);
  for (const ir::Node node : loops.order()) {
    ranks_[machine::BlockId{node}] = size();
    blocks_.push_back({node});
  }
  confirm(size() == code.order().size() && blocks_[0] == machine::entry_block);

  for (const machine::BlockId block : code.order()) {
    // Each block can be reached through earlier ones alone.
    bool follows_another = false;
    for (const IncomingEdge& incoming : code.edges_into(block)) {
      edges_.emplace_back(ranks_[incoming.from], ranks_[block]);
      follows_another |= ranks_[incoming.from] < ranks_[block];
    }
    confirm(ranks_[block] != no_index && (follows_another || ranks_[block] == 0));
  }
  find_dominators(graph);
  find_loops();
}

void Line::confirm(bool holds) const {
  code_.require(holds, {machine::entry_block, 0},
                "begins a function whose dominators or loops were worked out wrongly");
}

void Line::find_dominators(const ir::Graph& graph) {
  const ir::Dominators dominators(graph);
  std::vector<Rank> parents(size());
  for (Rank rank = 1; rank < size(); ++rank) {
    parents[rank] = ranks_[machine::BlockId{dominators.immediate(blocks_[rank].index)}];
    confirm(parents[rank] < rank);
  }
  dominators_ = RankTree(std::move(parents));

  // If each edge into a block comes from its parent's subtree, no path gets round an ancestor.
  for (const auto& [from, to] : edges_) {
    confirm(first_dominator(from, dominators_.parent(to)) == dominators_.parent(to));
  }
}

// A loop reaches to its last edge backward, and on to the end of any loop that begins inside it.
void Line::find_loops() {
  loop_ends_.resize(size());
  loop_ends_[0] = size();  // The whole function counts as the outermost.
  for (const auto& [from, to] : edges_) {
    if (from >= to) loop_ends_[to] = std::max(loop_ends_[to], from + 1);
  }
  std::vector<Rank> parents(size());
  for (Rank first = size(); first-- > 0;) {
    Rank& end = loop_ends_[first];
    for (Rank inner = first + 1; inner < end; inner = std::max(inner + 1, loop_ends_[inner])) {
      parents[inner] = first;
      end = std::max(end, loop_ends_[inner]);
    }
  }
  loops_ = RankTree(std::move(parents));
}

Rank Line::first_dominator(Rank block, Rank limit) const {
  return dominators_.climb(block, [&](Rank above) { return above >= limit; });
}

Rank Line::common_loop(Rank block, Rank later) const {
  const auto is_too_small = [&](Rank first) { return loop_ends_[first] <= later; };
  return is_too_small(block) ? loops_.parent(loops_.climb(block, is_too_small)) : block;
}

// As in ir/epochs.h: the top of a block copies what its predecessors end with, and so does its end,
// unless it has a collection.
std::vector<QuietSince> Line::find_quiet_stretches(const std::vector<bool>& collects) const {
  const auto end_of = [&](Rank rank) { return collects[rank] ? size() + rank : rank; };
  ir::CopyGraph copies;
  copies.add_source(0);
  for (Rank rank = 0; rank < size(); ++rank) {
    if (collects[rank]) copies.add_source(end_of(rank));
  }
  for (const auto& [from, to] : edges_) copies.add_copy(end_of(from), to);
  const std::vector<ir::Node> originals = copies.find_originals(2 * size());

  confirm(originals[0] == 0);
  for (const auto& [from, to] : edges_) {
    const ir::Node brought = collects[from] ? end_of(from) : originals[from];
    confirm(originals[to] == to || originals[to] == brought);
  }
  std::vector<QuietSince> stretches(size());
  for (Rank rank = 0; rank < size(); ++rank) {
    stretches[rank] = {originals[rank] % size(), originals[rank] >= size()};
  }
  return stretches;
}

}  // namespace rootwalk::verify
