#include "passes/safety/crossings.h"

#include <vector>

#include "ir/dominators.h"
#include "passes/basics/feasible_flow.h"

namespace rootwalk::passes {

using namespace ir;

Crossings::Crossings(const Module& module, const Function& function,
                     std::span<const ValueId> safepoints)
    : Crossings(module, function, feasible_graph(module, function), safepoints) {}

Crossings::Crossings(const Module& module, const Function& function, const Graph& graph,
                     std::span<const ValueId> safepoints)
    : Epochs(function, graph, safepoints), module_(module), openers_(count()) {
  for (const ValueId safepoint : safepoints) openers_[after(safepoint)] = safepoint;
  find_openers_of_joins(graph);
}

Epoch Crossings::at(Use use) const {
  if (function_[use.user].opcode != Opcode::Phi) return before(use.user);
  const BlockId source = function_.targets(use.user)[use.operand];
  const std::span<const BlockId> next = feasible_successors(module_, function_, source);
  const bool is_taken = next.size() != 1 || next[0] == function_[use.user].block;
  return is_taken ? at_end(source) : Epoch{};
}

// The first of several is the one to blame. Any will do for a message, so the search is cut short.
ValueId Crossings::crossed(Use use) const {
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
void Crossings::find_openers_of_joins(const Graph& graph) {
  const Dominators dominators(graph);
  std::vector<Groups<Epoch>::Entry> entries;
  std::vector<Epoch> opened;
  for (const Node block : dominators.preorder().subspan(1)) {
    const Epoch inherited = at_end(BlockId{dominators.immediate(block)});
    for (const Node predecessor : graph.predecessors(block)) {
      const Epoch incoming = at_end(BlockId{predecessor});
      if (!incoming || incoming == inherited) continue;
      entries.emplace_back(incoming.index, at_start(BlockId{block}));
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
