#include "isel/dag/builder/statepoints.h"

#include <array>

namespace rootwalk::isel {
namespace {

NodeId address_in_slot(Dag& dag, SlotId slot, const Part& part) {
  return dag.offset(dag.frame_address(slot), part.slot_offset);
}

std::vector<Input> transition_values(Builder& builder) {
  std::vector<Input> inputs;
  const ir::CallOperands operands = builder.context.function().call_operands(builder.current());
  for (const ValueId value : operands.transition) {
    for (const NodeId node : builder.nodes(builder.parts_of(value))) inputs.push_back({node});
  }
  return inputs;
}

}  // namespace

void store_recorded_values(Builder& builder, const Statepoint& statepoint) {
  for (const RecordedValue& recorded : statepoint.values) {
    if (!recorded.is_stored) continue;
    const Parts parts = builder.parts_of(recorded.value);
    const std::vector<Part>& shape = builder.context.shape_of(recorded.value).parts;
    for (std::uint32_t index = 0; index < parts.count; ++index) {
      const NodeId address = address_in_slot(builder.dag, recorded.slot, shape[index]);
      NodeId node = builder.part(parts, index);
      if (is_extended_in_record(builder.context.type_of(recorded.value))) {
        const Part& part = shape[index];
        node = builder.math.resize({node, {}, part.bits}, bits_of(part.kind), Sign::Signed).low;
      }
      builder.dag.store(node, address, shape[index].slot_size());
    }
  }
}

// Being an operand keeps a value alive up to the call, and its role tells the allocator where the
// value must be by then.
void add_recorded_operands(Builder& builder, const Statepoint& statepoint,
                           std::vector<Input>& operands) {
  for (const RecordedValue& recorded : statepoint.values) {
    if (!recorded.is_call_operand()) continue;
    for (NodeId node : builder.nodes(builder.parts_of(recorded.value))) {
      if (recorded.tied_copy) {
        const Node copy{.op = Op::Copy, .kind = Kind::Reference, .held_in = recorded.tied_copy};
        node = builder.dag.add(copy, std::array{Input{node}});
      }
      operands.push_back({node, recorded.role});
    }
  }
}

NodeId start_transition(Builder& builder) {
  return builder.dag.effect({.op = Op::Transition, .value = 0}, transition_values(builder));
}

void end_transition(Builder& builder, NodeId call) {
  builder.dag.effect({.op = Op::Transition, .value = 1, .glue = call}, transition_values(builder));
}

// Each gc.result gets its value here, so one in another block finds it in a virtual register.
void define_results(Builder& builder, const Statepoint& statepoint, Parts result) {
  for (const ValueId gc_result : statepoint.results) {
    // The pictures should name these nodes after the result, and not after the token.
    for (const NodeId node : builder.nodes(result)) {
      if (builder.dag[node].origin == statepoint.call) builder.dag[node].origin = gc_result;
    }
    builder.define(gc_result, result);
  }
}

// The loads are chained after the statepoint, as any load is after the last call. So they read what
// the collector left.
Parts reload_relocated(Builder& builder) {
  const SlotId slot = builder.context.values[builder.current()].reload_from;
  const std::uint32_t first = builder.mark();
  for (const Part& part : builder.context.shape_of(builder.current()).parts) {
    const NodeId address = address_in_slot(builder.dag, slot, part);
    builder.push(builder.dag.load(part.kind, address, part.slot_size()));
  }
  return builder.since(first);
}

}  // namespace rootwalk::isel
