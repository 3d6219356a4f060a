// Builds the instructions that take vectors, structs and arrays apart and put them together.
//
// Such a value is a list of nodes, so most of these only rearrange lists: `extractelement %v, 2` is
// the third node of %v's list. Work is needed only for an index that isn't known until run time,
// and for the two other forms that a value can take: its bits in words, and packed in chunks.

#include <optional>
#include <span>
#include <vector>

#include "isel/dag/builder.h"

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

// Where a part begins among the words. It may run over into the next word.
struct BitPosition {
  BitPosition(const Part& part, const Part& first)
      : word((part.bit_offset - first.bit_offset) / 64),
        shift((part.bit_offset - first.bit_offset) % 64),
        runs_over(shift + part.bits > 64) {}

  std::uint32_t word;
  std::uint32_t shift;
  bool runs_over;
};

}  // namespace

// Lanes and members.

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

// Words.
//
// Sometimes parts don't keep to themselves: in a bitcast that changes the lanes, in a vector of
// lanes smaller than a byte, and in a vector that is passed in one register. Then we go through the
// value's bits. Those of a <2 x i16> are the one word `lane0 | lane1 << 16`.

Words to_words(Builder& builder, Parts parts, std::span<const Part> shape) {
  Dag& dag = builder.dag;
  const std::uint32_t total = shape.back().bit_offset + shape.back().bits - shape[0].bit_offset;
  Words words((total + 63) / 64, dag.constant(Kind::I64, 0));
  for (std::uint32_t index = 0; index < shape.size(); ++index) {
    const NodeId integer =
        builder.math.reinterpret(builder.part(parts, index), integer_kind(shape[index].bits));
    const NodeId bits = builder.math.convert(integer, Kind::I64);
    const auto [word, shift, runs_over] = BitPosition(shape[index], shape[0]);
    words[word] = dag.binary(Op::Or, words[word], dag.binary(Op::Shl, bits, shift));
    if (runs_over) words[word + 1] = dag.binary(Op::LShr, bits, 64 - shift);
  }
  return words;
}

void push_parts_of_words(Builder& builder, const Words& words, std::span<const Part> shape) {
  Dag& dag = builder.dag;
  for (const Part& part : shape) {
    const auto [word, shift, runs_over] = BitPosition(part, shape[0]);
    NodeId bits = dag.binary(Op::LShr, words[word], shift);
    if (runs_over) {
      bits = dag.binary(Op::Or, bits, dag.binary(Op::Shl, words[word + 1], 64 - shift));
    }
    const NodeId integer = builder.math.resize({bits, {}, 64}, part.bits).low;
    builder.push(builder.math.reinterpret(integer, part.kind));
  }
}

NodeId pack_lanes(Builder& builder, Parts lanes, std::span<const Part> shape) {
  const Words words = to_words(builder, lanes, shape);
  const NodeId low = builder.math.reinterpret(words[0], Kind::F64);
  if (words.size() == 1) return low;
  const NodeId high = builder.math.reinterpret(words[1], Kind::F64);
  return builder.dag.share({.op = Op::JoinHalves, .kind = Kind::Bytes16}, {low, high});
}

void push_unpacked_lanes(Builder& builder, NodeId packed, std::span<const Part> shape) {
  Dag& dag = builder.dag;
  const NodeId low = dag.unary(Op::Bitcast, Kind::I64, packed);
  const NodeId high = dag.unary(Op::Bitcast, Kind::I64, dag.unary(Op::HighHalf, Kind::F64, packed));
  push_parts_of_words(builder, {low, high}, shape);
}

// Packed forms.
//
// The target builds what it can on packed vectors, and the rest is built lane by lane. So a value
// is made in one form, and given the other when a user first asks for that. Between DAGs it is
// always packed, so a loop's vectors stay in their registers.

Packed Builder::find_packed(ValueId value) {
  if (context.is_constant(value)) return {};
  Built& built = built_[value];
  if (built.dag == dag_number_) return built.packed;
  if (!context.is_packed(value)) return {};
  const std::uint32_t first = mark();
  for (std::uint32_t chunk = 0; chunk < context.virtual_count(value); ++chunk) {
    push(dag.copy_from_register({Kind::Bytes16}, context.virtual_of(value, chunk), value));
  }
  built = {.dag = dag_number_, .packed = {since(first), context.shape_of(value).lane_size}};
  return built.packed;
}

Packed Builder::packed_of(ValueId value) {
  if (const Packed packed = find_packed(value)) return packed;
  const Shape& shape = context.shape_of(value);
  if (!context.is_constant(value)) {
    return built_[value].packed = hooks.pack(*this, shape, parts_of(value));
  }
  const std::uint32_t first = mark();
  for (std::uint32_t chunk = 0; chunk < shape.chunk_count(); ++chunk) {
    const std::optional<Recipe> recipe = context.recipe_of_chunk(value, chunk);
    if (!recipe) return hooks.pack(*this, shape, parts_of(value));
    push(dag.leaf(Kind::Bytes16, *recipe));
  }
  return {since(first), shape.lane_size};
}

// It keeps any lanes that it has been given. One that is exported must have its shape's lane size.
void Builder::define(ValueId value, Packed packed) {
  if (context.values[value].is_exported && context.is_packed(value)) {
    packed.chunks = leave_in_virtuals(value, packed.chunks);
  }
  if (built_[value].dag != dag_number_) built_[value] = {dag_number_};
  built_[value].packed = packed;
}

}  // namespace rootwalk::isel
