#include "isel/dag/builder/aggregates.h"

#include <span>
#include <vector>

#include "isel/dag/builder/bit_layout.h"

namespace rootwalk::isel {
namespace {

// Among the parts of an aggregate, those of the member that some constant indices lead to.
Range parts_of_member(Context& context, ValueId aggregate, std::span<const ValueId> indices) {
  const ir::Types& types = context.module.types;
  ir::TypeId type = context.type_id_of(aggregate);
  std::uint32_t first = 0;
  for (const ValueId constant : indices) {
    const std::uint64_t index = context.module.constants[constant].low;
    if (types[type].kind == ir::TypeKind::Array) {
      first += index * context.shapes.part_count(types[type].element);
    } else {
      for (const ir::TypeId field : std::span(types[type].members).first(index)) {
        first += context.shapes.part_count(field);
      }
    }
    type = types.member_type(type, index);
  }
  return {first, context.shapes.part_count(type)};
}

// `replacement` if an index that is known only at run time is `lane`, and otherwise `old`.
Scalar select_if_lane(Arithmetic& math, Scalar index, std::uint32_t lane, Scalar replacement,
                      Scalar old) {
  return math.select(math.compare(ir::Predicate::Eq, index, math.number(64, lane)), replacement,
                     old);
}

}  // namespace

Parts build_extract_element(Builder& builder) {
  const ValueId vector = builder.operand(0);
  const std::uint32_t count = builder.lane_count_of(vector);
  const Scalar index = builder.math.resize(builder.scalar_of(builder.operand(1)), 64);
  if (builder.dag.is_constant(index.low)) {
    // An index that is out of range gives poison, so any lane will do for that.
    return builder.single(builder.lane(vector, builder.dag.unsigned_value(index.low) % count));
  }
  Scalar result = builder.lane(vector, 0);
  for (std::uint32_t lane = 1; lane < count; ++lane) {
    result = select_if_lane(builder.math, index, lane, builder.lane(vector, lane), result);
  }
  return builder.single(result);
}

Parts build_insert_element(Builder& builder) {
  const ValueId vector = builder.operand(0);
  const Scalar element = builder.scalar_of(builder.operand(1));
  const Scalar index = builder.math.resize(builder.scalar_of(builder.operand(2)), 64);
  return builder.map_lanes(builder.lane_count_of(vector), [&](std::uint32_t lane) {
    const Scalar old = builder.lane(vector, lane);
    if (!builder.dag.is_constant(index.low)) {
      return select_if_lane(builder.math, index, lane, element, old);
    }
    return builder.dag.is_constant(index.low, lane) ? element : old;
  });
}

Parts build_shuffle(Builder& builder) {
  ir::Module& module = builder.context.module;
  const std::uint32_t count = builder.lane_count_of(builder.operand(0));
  return builder.map_lanes(builder.lane_count_of(builder.current()), [&](std::uint32_t lane) {
    const ValueId choice = module.member_of(builder.operand(2), lane);
    // A poison lane is 0, so that a vector of references can be recorded whole.
    if (!ir::is_number(module, choice)) {
      return builder.scalar_of(module.zero(builder.lane_type_of(builder.current())));
    }
    const std::uint64_t chosen = module.constants[choice].low;
    return builder.lane(builder.operand(chosen < count ? 0 : 1), chosen % count);
  });
}

Parts build_extract_value(Builder& builder) {
  const std::span<const ValueId> operands = builder.context.function().operands(builder.current());
  const Range member = parts_of_member(builder.context, operands[0], operands.subspan(1));
  return {builder.parts_of(operands[0]).first + member.first, member.count};
}

Parts build_insert_value(Builder& builder) {
  const std::span<const ValueId> operands = builder.context.function().operands(builder.current());
  const Range member = parts_of_member(builder.context, operands[0], operands.subspan(2));
  const Parts old = builder.parts_of(operands[0]);
  const Parts inserted = builder.parts_of(operands[1]);
  const std::uint32_t first = builder.mark();
  for (std::uint32_t index = 0; index < old.count; ++index) {
    const bool is_replaced = index >= member.first && index < member.first + member.count;
    builder.push(is_replaced ? builder.part(inserted, index - member.first)
                             : builder.part(old, index));
  }
  return builder.since(first);
}

// There is one condition for the whole value, or one for each lane.
Parts build_select(Builder& builder) {
  const Parts conditions = builder.parts_of(builder.operand(0));
  const Parts if_true = builder.parts_of(builder.operand(1));
  const Parts if_false = builder.parts_of(builder.operand(2));
  const std::uint32_t first = builder.mark();
  for (std::uint32_t index = 0; index < if_true.count; ++index) {
    const NodeId condition = builder.part(conditions, index * conditions.count / if_true.count);
    builder.push(
        builder.dag.select(condition, builder.part(if_true, index), builder.part(if_false, index)));
  }
  return builder.since(first);
}

Parts build_bitcast(Builder& builder) {
  const ValueId source = builder.operand(0);
  const Parts parts = builder.parts_of(source);
  const std::vector<Part>& from = builder.context.shape_of(source).parts;
  const std::vector<Part>& to = builder.context.shape_of(builder.current()).parts;
  const std::uint32_t first = builder.mark();
  if (builder.lane_bits_of(source) == builder.lane_bits_of(builder.current())) {
    for (std::uint32_t index = 0; index < parts.count; ++index) {
      builder.push(builder.math.reinterpret(builder.part(parts, index), to[index].kind));
    }
  } else {
    push_parts_of_words(builder, to_words(builder, parts, from), to);
  }
  return builder.since(first);
}

}  // namespace rootwalk::isel
