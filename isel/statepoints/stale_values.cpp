#include "isel/statepoints/stale_values.h"

#include "ir/epochs.h"
#include "ir/graph.h"

namespace rootwalk::isel {
namespace {

// Any address space counts, since hand-written statepoints may relocate pointers of any.
bool may_move(const Context& context, ValueId value) {
  const ir::Types& types = context.module.types;
  return types[types.lane_type(context[value].type)].kind == ir::TypeKind::Pointer;
}

// A gc.relocate or gc.result is as old as its statepoint, however much later it is written.
ValueId birth_of(const Context& context, std::span<const Statepoint> statepoints, ValueId value) {
  const ir::Opcode opcode = context[value].opcode;
  if (opcode != ir::Opcode::GcRelocate && opcode != ir::Opcode::GcResult) return value;
  const std::uint32_t statepoint = context.values[value].statepoint;
  return statepoint == no_index ? value : statepoints[statepoint].call;
}

}  // namespace

std::vector<ValueId> find_stale_values(const Context& context,
                                       std::span<const Statepoint> statepoints) {
  const ir::Function& function = context.function();
  std::vector<ValueId> relocating;  // A plain call with a record relocates nothing.
  for (const Statepoint& statepoint : statepoints) {
    if (function.is_statepoint(statepoint.call)) relocating.push_back(statepoint.call);
  }
  const ir::Epochs epochs(function, ir::control_flow_graph(function), relocating);

  std::vector<ValueId> stale;
  for (const ir::BlockId block : context.order) {
    for (const ValueId user : function.blocks[block].instructions) {
      const bool is_phi = function[user].opcode == ir::Opcode::Phi;
      const std::span<const ValueId> operands = function.operands(user);
      for (std::size_t index = 0; index < operands.size(); ++index) {
        const ValueId value = operands[index];
        if (!value.is_local() || !may_move(context, value)) continue;
        // A phi uses each input at the end of the block that it comes from.
        const ir::Epoch used =
            is_phi ? epochs.at_end(function.targets(user)[index]) : epochs.before(user);
        if (used && used != epochs.after(birth_of(context, statepoints, value)))
          stale.push_back(value);
      }
    }
  }
  return stale;
}

}  // namespace rootwalk::isel
