// The control flow that can really happen: a branch on a constant has one successor.
#pragma once

#include "ir/graph.h"
#include "ir/module.h"

namespace rootwalk::passes {

inline std::span<const ir::BlockId> feasible_successors(const ir::Module& module,
                                                        const ir::Function& function,
                                                        ir::BlockId block) {
  const ir::ValueId terminator = function.terminator(block);
  const std::span<const ir::BlockId> targets = function.targets(terminator);
  if (function[terminator].opcode != ir::Opcode::Branch) return targets;
  const ir::ValueId condition = function.operands(terminator)[0];
  if (!ir::is_number(module, condition)) return targets;
  return targets.subspan(module.constants[condition].low != 0 ? 0 : 1, 1);
}

// Node i is BlockId{i}. No edge is listed twice.
inline ir::Graph feasible_graph(const ir::Module& module, const ir::Function& function) {
  std::vector<ir::Graph::Edge> edges;
  edges.reserve(2 * function.layout.size());
  Table<ir::BlockId, ir::BlockId> last_source(function.blocks.size());
  for (const ir::BlockId block : function.layout) {
    for (const ir::BlockId successor : feasible_successors(module, function, block)) {
      if (std::exchange(last_source[successor], block) == block) continue;
      edges.emplace_back(block.index, successor.index);
    }
  }
  return {function.blocks.size(), edges};
}

}  // namespace rootwalk::passes
