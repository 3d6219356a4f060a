#include "isel/dag/builder/builder.h"

#include <fmt/core.h>

namespace rootwalk::isel {

void Builder::begin_dag(DagAccount* account) {
  dag.clear(account);
  parts_.clear();
  ++dag_number_;
}

void Builder::unsupported(std::string_view what) const {
  throw Error(instruction().position, fmt::format("unsupported: {}", what));
}

Parts Builder::parts_of(ValueId value) {
  const std::uint32_t first = mark();
  if (context.is_constant(value)) {
    const std::vector<Part>& shape = context.shape_of(value).parts;
    for (std::uint32_t index = 0; index < shape.size(); ++index) {
      push(dag.leaf(shape[index].kind, context.recipe_of(value, index)));
    }
    return since(first);
  }
  if (built_[value].dag == dag_number_) return built_[value].parts;

  // A relocated value is what the statepoint left in its register, so it is chained to that call.
  const bool is_just_relocated =
      context[value].opcode == ir::Opcode::GcRelocate &&
      dag[dag.last_call()].origin == context.function().operands(value)[0];
  const NodeId chain = is_just_relocated ? dag.last_call() : NodeId{};
  const std::vector<Part>& shape = context.shape_of(value).parts;
  for (std::uint32_t index = 0; index < shape.size(); ++index) {
    push(dag.copy_from_register(shape[index], context.virtual_of(value, index), value, chain));
  }
  built_[value] = {dag_number_, since(first)};
  return since(first);
}

void Builder::define(ValueId value, Parts parts) {
  if (context.values[value].is_exported) {
    const std::vector<Part>& shape = context.shape_of(value).parts;
    const std::uint32_t first = mark();
    for (std::uint32_t index = 0; index < parts.count; ++index) {
      const VirtualId target = context.virtual_of(value, index);
      push(dag.copy_to_register(part(parts, index), shape[index].kind, target));
    }
    parts = since(first);
  }
  built_[value] = {dag_number_, parts};
}

NodeId Builder::packed_form(ValueId value) const {
  if (!value.is_local() || built_[value].dag != dag_number_) return {};
  // References that were packed before a call are stale after it.
  const NodeId node = built_[value].packed;
  return node && dag.is_since_last_call(node) ? node : NodeId{};
}

// A Scalar's high half is always an I64, but as a part it is only as wide as it has to be.
void Builder::push(Scalar scalar) {
  push(scalar.low);
  if (scalar.is_wide()) push(math.convert(scalar.high, integer_kind(scalar.bits - 64)));
}

std::uint32_t Builder::lane_count_of(ValueId value) const {
  const ir::Type& type = context.type_of(value);
  return type.kind == ir::TypeKind::Vector ? static_cast<std::uint32_t>(type.count) : 1;
}

Scalar Builder::lane(ValueId value, std::uint32_t index) {
  if (context.type_of(value).kind != ir::TypeKind::Vector) index = 0;
  const unsigned bits = lane_bits_of(value);
  const Parts parts = parts_of(value);
  if (bits <= 64) return {part(parts, index), {}, bits};
  return {part(parts, 2 * index), math.convert(part(parts, 2 * index + 1), Kind::I64), bits};
}

}  // namespace rootwalk::isel
