#include "isel/dag/builder/packed.h"

#include <vector>

#include "isel/dag/builder/bit_layout.h"

namespace rootwalk::isel {
namespace {

using ir::Opcode;

// Whether SSE2 can do this to four 32-bit lanes, or two 64-bit ones, in one instruction.
bool has_packed_instruction(Opcode opcode) {
  switch (opcode) {
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::And:
    case Opcode::Or:
    case Opcode::Xor:
    case Opcode::FAdd:
    case Opcode::FSub:
    case Opcode::FMul:
    case Opcode::FDiv: return true;
    default: return false;
  }
}

// A *splat* has its first lane in all the others: a shuffle whose mask is all zeros.
bool is_splat(const Context& context, ValueId value) {
  if (!value.is_local() || context[value].opcode != Opcode::ShuffleVector) return false;
  const ValueId mask = context.function().operands(value)[2];
  return context.module.constants[mask].kind == ir::ConstantKind::Zero;
}

// An operand with no packed form is worth packing if it is a splat or a constant, or has two lanes.
NodeId pack_operand(Builder& builder, ValueId value) {
  if (const NodeId node = builder.packed_form(value)) return node;
  const std::vector<Part>& shape = builder.context.shape_of(value).parts;
  if (is_splat(builder.context, value)) {
    const NodeId lane = builder.node_of(value);
    const std::uint32_t first = builder.mark();
    for (std::size_t index = 0; index < shape.size(); ++index) builder.push(lane);
    return pack_lanes(builder, builder.since(first), shape);
  }
  if (!value.is_constant() && shape.size() > 2) return {};
  return pack_lanes(builder, builder.parts_of(value), shape);
}

}  // namespace

NodeId build_packed_form(Builder& builder) {
  const ir::Value& value = builder.instruction();
  const ir::Type& type = builder.context.type_of(builder.current());
  if (type.kind != ir::TypeKind::Vector) return {};
  const unsigned lane_bits = builder.lane_bits_of(builder.current());
  if (lane_bits * type.count != 128 || (lane_bits != 32 && lane_bits != 64)) return {};

  if (value.opcode == Opcode::Load) {
    if (value.is_volatile || value.ordering != ir::Ordering::NotAtomic) return {};
    const NodeId address = builder.node_of(builder.operand(0));
    return builder.dag.load(Kind::Bytes16, address, size_of(Kind::Bytes16));
  }
  if (!has_packed_instruction(value.opcode)) return {};
  // A second use might want the lanes, and then the work would be done twice.
  if (builder.context.values[builder.current()].uses != 1) return {};
  if (!builder.packed_form(builder.operand(0)) && !builder.packed_form(builder.operand(1))) {
    return {};
  }
  const NodeId a = pack_operand(builder, builder.operand(0));
  const NodeId b = pack_operand(builder, builder.operand(1));
  return a && b ? builder.dag.packed(operation_of(value.opcode), lane_bits / 8, a, b) : NodeId{};
}

}  // namespace rootwalk::isel
