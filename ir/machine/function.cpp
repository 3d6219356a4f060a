#include "ir/machine/function.h"

namespace rootwalk::machine {

void Function::clear() {
  blocks.clear();
  layout.clear();
  virtuals.clear();
  calls.clear();
  symbols.clear();
  literals.clear();
  jump_tables.clear();
  frame = Frame{};
  handover = {};
  is_allocated = false;
  instruction_pool.clear();
  operand_pool.clear();
  value_pool.clear();
  edge_pool.clear();
  recorded.clear();
}

ir::Graph control_flow_graph(const Function& function) {
  std::vector<ir::Graph::Edge> edges;
  edges.reserve(function.edge_pool.size());
  for (const BlockId block : function.blocks.ids()) {
    for (const Edge& edge : function.successors(block)) {
      edges.emplace_back(block.index, edge.target.index);
    }
  }
  return {function.blocks.size(), edges};
}

}  // namespace rootwalk::machine
