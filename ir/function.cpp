#include "ir/function.h"

namespace rootwalk::ir {

void Function::clear() {
  global = {};
  gc.clear();
  personality = {};
  parameter_count = 0;
  values.clear();
  blocks.clear();
  layout.clear();
  calls.clear();
  operand_pool.clear();
  target_pool.clear();
}

std::span<const ValueId> phis_of(const Function& function, BlockId block) {
  const std::span<const ValueId> all = function.blocks[block].instructions;
  std::size_t count = 0;
  while (count < all.size() && function[all[count]].opcode == Opcode::Phi) ++count;
  return all.first(count);
}

Table<ValueId, ValueId> statepoints_of_tokens(const Function& function) {
  Table<ValueId, ValueId> statepoints(function.values.size());
  Table<BlockId, ValueId> last_invoke(function.blocks.size());
  Table<BlockId, std::uint32_t> invoke_count(function.blocks.size());
  for (const BlockId block : function.layout) {
    for (const ValueId id : function.blocks[block].instructions) {
      if (function.is_statepoint(id)) statepoints[id] = id;
      if (function[id].opcode != Opcode::Invoke) continue;
      const BlockId pad = function.targets(id)[1];
      last_invoke[pad] = id;
      ++invoke_count[pad];
    }
  }
  for (const BlockId block : function.layout) {
    if (invoke_count[block] != 1) continue;
    for (const ValueId id : function.blocks[block].instructions) {
      if (function[id].opcode == Opcode::LandingPad) {
        statepoints[id] = statepoints[last_invoke[block]];
      }
    }
  }
  return statepoints;
}

}  // namespace rootwalk::ir
