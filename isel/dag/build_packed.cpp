// A 16-byte vector that is loaded, computed with and stored within one block can stay in one SSE
// register all the way. So beside its lanes, such a value is given a second, *packed* node. A store
// prefers that one, and whichever form is left without a use is dead and costs nothing.

#include <optional>

#include "isel/dag/builder.h"

namespace rootwalk::isel {

using ir::Opcode;

namespace {

std::optional<Op> packed_operation(Opcode opcode) {
  switch (opcode) {
    case Opcode::Add: return Op::Add;
    case Opcode::Sub: return Op::Sub;
    case Opcode::And: return Op::And;
    case Opcode::Or: return Op::Or;
    case Opcode::Xor: return Op::Xor;
    case Opcode::FAdd: return Op::FAdd;
    case Opcode::FSub: return Op::FSub;
    case Opcode::FMul: return Op::FMul;
    case Opcode::FDiv: return Op::FDiv;
    default: return std::nullopt;
  }
}

}  // namespace

NodeId DagBuilder::packed_form(ValueId value) const {
  if (!value.is_local() || built_[value].dag != dag_number_) return {};
  // References that were packed before a call are stale after it.
  const NodeId node = built_[value].packed;
  return node && dag_[node].last_call == dag_.last_call() ? node : NodeId{};
}

// An operand with no packed form is worth packing if it has just two lanes, or all are the same.
NodeId DagBuilder::pack_operand(ValueId value) {
  if (const NodeId node = packed_form(value)) return node;
  const std::vector<Part>& shape = context_.shape_of(value).parts;
  const bool is_splat = value.is_local() && context_[value].opcode == Opcode::ShuffleVector &&
                        context_.function().operands(value)[2].is_constant() &&
                        context_.module.constants[context_.function().operands(value)[2]].kind ==
                            ir::ConstantKind::Zero;
  if (!is_splat && !value.is_constant() && shape.size() > 2) return {};

  Parts lanes = parts_of(value);
  if (is_splat) {
    const NodeId first = part(lanes, 0);
    lanes.first = parts_.size();
    for (std::uint32_t lane = 0; lane < lanes.count; ++lane) parts_.push(first);
  }
  return pack({.content = Piece::Content::Lanes, .part_count = lanes.count},
              context_.type_of(value), lanes);
}

NodeId DagBuilder::compute_packed() {
  const ir::Value& value = context_[current_];
  const ir::Type& type = type_of(current_);
  if (type.kind != ir::TypeKind::Vector) return {};
  const unsigned lane_bits = lane_type_of(current_).bits;
  if (lane_bits * type.count != 128 || (lane_bits != 32 && lane_bits != 64)) return {};

  if (value.opcode == Opcode::Load) {
    return value.is_volatile || value.ordering != ir::Ordering::NotAtomic
               ? NodeId{}
               : dag_.load(Kind::Bytes16, node_of(operand(0)), 16);
  }
  // A second use might want the lanes, and then the work would be done twice.
  const std::optional<Op> op = packed_operation(value.opcode);
  if (!op || context_.values[current_].uses != 1) return {};
  if (!packed_form(operand(0)) && !packed_form(operand(1))) return {};
  const NodeId a = pack_operand(operand(0));
  const NodeId b = pack_operand(operand(1));
  return a && b ? dag_.packed(*op, lane_bits / 8, a, b) : NodeId{};
}

}  // namespace rootwalk::isel
