#include "passes/safety/epochs.h"

#include <vector>

#include "ir/dominators.h"
#include "passes/basics/feasible_flow.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// Epochs are numbered so: first the root that `find_originals` wants, then one for the start of
// each block, and then one for each safepoint.
constexpr Node root = 0;
constexpr Node start_of(Node block) { return root + 1 + block; }

}  // namespace

Epochs::Epochs(const Module& module, const Function& function, std::span<const ValueId> safepoints)
    : module_(module),
      function_(function),
      before_(function.values.size()),
      after_(function.values.size()) {
  openers_.assign(start_of(function.blocks.size()));
  for (const ValueId safepoint : safepoints) after_[safepoint] = openers_.add(safepoint);
  for (const ValueId parameter : function.parameters()) {
    after_[parameter] = Epoch{start_of(entry_block.index)};
  }

  const Graph graph = feasible_graph(module, function);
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
  find_openers_of_joins(graph);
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
  return {openers_.size(), edges};
}

Epoch Epochs::at_start(Node block) const {
  return before_[function_.blocks[BlockId{block}].instructions.front()];
}

Epoch Epochs::at_end(Node block) const {
  const ValueId terminator = function_.terminator(BlockId{block});
  return before_[terminator] ? after_[terminator] : Epoch{};
}

Epoch Epochs::at(Use use) const {
  if (function_[use.user].opcode != Opcode::Phi) return before_[use.user];
  const BlockId source = function_.targets(use.user)[use.operand];
  const std::span<const BlockId> next = feasible_successors(module_, function_, source);
  const bool is_taken = next.size() != 1 || next[0] == function_[use.user].block;
  return is_taken ? at_end(source.index) : Epoch{};
}

// The first of several is the one to blame. Any will do for a message, so the search is cut short.
ValueId Epochs::crossed(Use use) const {
  constexpr int longest_search = 32;
  const Epoch defined = after(function_.operands(use.user)[use.operand]);
  Epoch epoch = at(use);
  ValueId safepoint;
  for (int step = 0; step < longest_search && epoch && epoch != defined; ++step) {
    safepoint = opener(epoch);
    epoch = before(safepoint);
  }
  return safepoint;
}

// A join takes its opener from an incoming epoch that began after the join's immediate dominator.
void Epochs::find_openers_of_joins(const Graph& graph) {
  const Dominators dominators(graph);
  std::vector<Groups<Epoch>::Entry> entries;
  std::vector<Epoch> opened;
  for (const Node block : dominators.preorder().subspan(1)) {
    const Epoch inherited = at_end(dominators.immediate(block));
    for (const Node predecessor : graph.predecessors(block)) {
      const Epoch incoming = at_end(predecessor);
      if (!incoming || incoming == inherited) continue;
      entries.emplace_back(incoming.index, at_start(block));
      if (openers_[incoming]) opened.push_back(incoming);
    }
  }

  // An epoch that comes in from another join has no opener until that one has.
  const Groups<Epoch> joins(openers_.size(), entries);
  Table<Epoch, bool> is_done(openers_.size());
  for (std::size_t i = 0; i < opened.size(); ++i) {
    const Epoch epoch = opened[i];
    if (is_done[epoch]) continue;
    is_done[epoch] = true;
    for (const Epoch join : joins[epoch.index]) {
      if (openers_[join]) continue;
      openers_[join] = openers_[epoch];
      opened.push_back(join);
    }
  }
}

}  // namespace rootwalk::passes
