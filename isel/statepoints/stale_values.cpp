#include "isel/statepoints/stale_values.h"

#include "ir/dominators.h"
#include "ir/graph.h"

namespace rootwalk::isel {
namespace {

using ir::Opcode;
using Epoch = ir::Node;

// Epochs flow along the edges as values do, and the start of a block is like a phi of them. So the
// search that sees through needless phis also tells which blocks begin no epoch of their own.
class Epochs {
 public:
  Epochs(const Context& context, std::span<const Statepoint> statepoints) : context_(context) {
    const ir::Function& function = context.function();
    std::vector<ir::Graph::Edge> flow{{source, start_of(ir::entry_block)}};
    last_in_.resize(function.blocks.size());
    for (const ir::BlockId block : context.order) last_in_[block] = start_of(block);
    for (std::uint32_t number = 0; number < statepoints.size(); ++number) {
      const ValueId call = statepoints[number].call;
      if (!function.is_statepoint(call)) continue;  // A plain call relocates nothing.
      flow.emplace_back(source, after(number));
      last_in_[function[call].block] = after(number);
    }
    for (const ir::BlockId block : context.order) {
      for (const ir::BlockId successor : function.successors(block)) {
        flow.emplace_back(last_in_[block], start_of(successor));
      }
    }
    originals_ = ir::find_originals(ir::Graph(after(statepoints.size()), flow));
  }

  Epoch at_start(ir::BlockId block) const { return originals_[start_of(block)]; }
  Epoch at_end(ir::BlockId block) const { return originals_[last_in_[block]]; }
  Epoch after(std::uint32_t statepoint) const { return 1 + context_.order.size() + statepoint; }

 private:
  // The graph's nodes are this one, then the reachable blocks, then the statepoints.
  static constexpr ir::Node source = 0;
  ir::Node start_of(ir::BlockId block) const { return 1 + context_.block_of[block].index; }

  const Context& context_;
  Table<ir::BlockId, ir::Node> last_in_;  // Its last statepoint, or else its start.
  std::vector<ir::Node> originals_;
};

// Any address space counts, since hand-written statepoints may relocate pointers of any.
bool may_move(const Context& context, ValueId value) {
  const ir::Types& types = context.module.types;
  return types[types.lane_type(context[value].type)].kind == ir::TypeKind::Pointer;
}

}  // namespace

std::vector<ValueId> find_stale_values(const Context& context,
                                       std::span<const Statepoint> statepoints) {
  const ir::Function& function = context.function();
  const Epochs epochs(context, statepoints);
  Table<ValueId, Epoch> defined_in(function.values.size(), epochs.at_start(ir::entry_block));
  std::vector<ValueId> stale;
  const auto use = [&](ValueId value, Epoch epoch) {
    if (value.is_local() && defined_in[value] != epoch && may_move(context, value)) {
      stale.push_back(value);
    }
  };

  for (const ir::BlockId block : context.order) {
    Epoch epoch = epochs.at_start(block);
    for (const ValueId id : function.blocks[block].instructions) {
      const Opcode opcode = function[id].opcode;
      if (opcode != Opcode::Phi) {
        for (const ValueId operand : function.operands(id)) use(operand, epoch);
      }
      const std::uint32_t statepoint = context.values[id].statepoint;
      if (function.is_statepoint(id)) epoch = epochs.after(statepoint);
      // A gc.relocate or gc.result is as old as its statepoint, however much later it is written.
      const bool is_from_statepoint =
          (opcode == Opcode::GcRelocate || opcode == Opcode::GcResult) && statepoint != no_index;
      defined_in[id] = is_from_statepoint ? epochs.after(statepoint) : epoch;
    }
  }

  // A phi uses each input at the end of the block that it comes from, which may be a later one.
  for (const ir::BlockId block : context.order) {
    for (const ValueId phi : ir::phis_of(function, block)) {
      const std::span<const ir::BlockId> sources = function.targets(phi);
      for (std::size_t index = 0; index < sources.size(); ++index) {
        if (!context.is_reachable(sources[index])) continue;
        use(function.operands(phi)[index], epochs.at_end(sources[index]));
      }
    }
  }
  return stale;
}

}  // namespace rootwalk::isel
