// What a statepoint adds to a call.
//
// LLVM lowers the call, then cuts its node out of the DAG and splices a STATEPOINT in. Here the
// STATEPOINT is the call's own node, with more operands. The plan has already said where each
// recorded value goes, so this file only has to put it there, and fetch it afterwards.

#include <array>

#include "isel/dag/builder.h"
#include "isel/statepoints/record.h"

namespace rootwalk::isel {

void DagBuilder::store_recorded_values() {
  for (const Placed& placed : plan_.placed(current_)) {
    if (!placed.is_stored) continue;
    const Parts parts = parts_of(placed.value);
    const std::vector<Part>& shape = context_.shape_of(placed.value).parts;
    for (std::uint32_t index = 0; index < parts.count; ++index) {
      const NodeId address = offset(frame_address(placed.slot), shape[index].slot_offset);
      dag_.store(part(parts, index), address, shape[index].slot_size());
    }
  }
}

// A value with a home, or in a register, is an operand: that keeps it alive up to the call, and
// has the allocator put it where the record says.
void DagBuilder::add_recorded_operands(machine::Call& call, std::size_t result_count) {
  describe_record(context_, plan_, current_, result_count + call_inputs_.size(), call);
  for (const Placed& placed : plan_.placed(current_)) {
    if (!is_call_operand(placed)) continue;
    const Parts parts = parts_of(placed.value);
    for (std::uint32_t index = 0; index < parts.count; ++index) {
      NodeId node = part(parts, index);
      if (placed.tied_copy) {
        const Node copy{.op = Op::Copy, .kind = Kind::Reference, .held_in = placed.tied_copy};
        node = dag_.add(copy, std::array{Input{node}});
      }
      call_inputs_.push_back({node, placed.role});
    }
  }
}

// The two ends of a GC transition are glued to the call, for a target that must switch modes there.
NodeId DagBuilder::build_transition(NodeId after_call) {
  std::vector<Input> inputs;
  for (const ValueId value : context_.function().call_operands(current_).transition) {
    const Parts parts = parts_of(value);
    for (const NodeId node : parts_[parts]) inputs.push_back({node});
  }
  return dag_.effect({.op = Op::Transition, .value = after_call ? 1 : 0, .glue = after_call},
                     inputs);
}

// Each gc.result gets its value here, so one in another block finds it in a virtual register.
void DagBuilder::define_projections(Parts result) {
  for (const ValueId projection : plan_.projections(current_)) {
    if (context_[projection].opcode != ir::Opcode::GcResult) continue;
    for (const NodeId node : parts_[result]) {
      if (dag_[node].origin == current_) dag_[node].origin = projection;
    }
    define(projection, result);
  }
}

DagBuilder::Parts DagBuilder::reload_relocated() {
  const NodeId slot = frame_address(context_.values[current_].reload_from);
  const std::uint32_t first = parts_.size();
  for (const Part& piece : context_.shape_of(current_).parts) {
    parts_.push(dag_.load(piece.kind, offset(slot, piece.slot_offset), piece.slot_size()));
  }
  return parts_.since(first);
}

}  // namespace rootwalk::isel
