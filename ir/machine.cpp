#include "ir/machine.h"

#include <fmt/core.h>

#include "ir/printer.h"

namespace rootwalk::machine {

void Function::clear() {
  blocks.clear();
  layout.clear();
  virtuals.clear();
  calls.clear();
  symbols.clear();
  literals.clear();
  jump_tables.clear();
  numbered_types.clear();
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

std::string name(VirtualId value) { return fmt::format("v{}", value.index); }
std::string name(SlotId slot) { return fmt::format("slot{}", slot.index); }
std::string name(BlockId block) { return fmt::format("bb{}", block.index); }

std::string name(const ir::Module& module, const Symbol& symbol) {
  return symbol.global ? ir::global_name(module, symbol.global) : "@" + symbol.library_name;
}

std::string vector_name(const Function& function, std::uint32_t literal) {
  return fmt::format("literal(0x{:016x}{:016x})", function.literals[literal + 1],
                     function.literals[literal]);
}

}  // namespace rootwalk::machine
