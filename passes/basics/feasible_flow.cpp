#include "passes/basics/feasible_flow.h"

#include <utility>
#include <vector>

namespace rootwalk::passes {

using namespace ir;

std::span<const BlockId> feasible_successors(const Module& module, const Function& function,
                                             BlockId block) {
  const ValueId terminator = function.terminator(block);
  const std::span<const BlockId> targets = function.targets(terminator);
  if (function[terminator].opcode != Opcode::Branch) return targets;
  const ValueId condition = function.operands(terminator)[0];
  if (!is_number(module, condition)) return targets;
  const bool is_true = module.constants[condition].low != 0;
  return is_true ? targets.first(1) : targets.last(1);
}

Graph feasible_graph(const Module& module, const Function& function) {
  std::vector<Graph::Edge> edges;
  edges.reserve(2 * function.layout.size());
  Table<BlockId, BlockId> last_source(function.blocks.size());
  for (const BlockId block : function.layout) {
    for (const BlockId successor : feasible_successors(module, function, block)) {
      if (std::exchange(last_source[successor], block) == block) continue;
      edges.emplace_back(block.index, successor.index);
    }
  }
  return {function.blocks.size(), edges};
}

}  // namespace rootwalk::passes
