// Instructions that take vectors, structs and arrays apart and put them together. Most of them
// only rearrange lists of nodes.

#include "isel/dag/builder.h"

namespace rootwalk::isel {

// With a constant index the compares fold, and no select is left.
DagBuilder::Parts DagBuilder::extract_element() {
  const Scalar wanted = math_.resize(lane(operand(1), 0), 64);
  const std::uint32_t count = lane_count(operand(0));
  return map_lanes(1, [&](std::uint32_t) {
    if (dag_.is_constant(wanted.low))
      return lane(operand(0), dag_.unsigned_value(wanted.low) % count);
    Scalar result = lane(operand(0), 0);
    for (std::uint32_t index = 1; index < count; ++index) {
      const NodeId is_wanted = math_.compare(ir::Predicate::Eq, wanted, math_.number(64, index));
      result = math_.select(is_wanted, lane(operand(0), index), result);
    }
    return result;
  });
}

DagBuilder::Parts DagBuilder::insert_element() {
  const Scalar element = lane(operand(1), 0);
  const Scalar wanted = math_.resize(lane(operand(2), 0), 64);
  return map_lanes(lane_count(current_), [&](std::uint32_t index) {
    const Scalar old = lane(operand(0), index);
    if (dag_.is_constant(wanted.low)) return dag_.is_constant(wanted.low, index) ? element : old;
    return math_.select(math_.compare(ir::Predicate::Eq, wanted, math_.number(64, index)), element,
                        old);
  });
}

DagBuilder::Parts DagBuilder::shuffle() {
  ir::Module& module = context_.module;
  const std::uint32_t count = lane_count(operand(0));
  return map_lanes(lane_count(current_), [&](std::uint32_t index) {
    const ValueId choice = module.member_of(operand(2), index);
    // A poison lane is 0, so that a vector of references can be recorded whole.
    if (!ir::is_number(module, choice)) return lane(module.zero(type_of(current_).element), 0);
    const std::uint64_t chosen = module.constants[choice].low;
    return lane(operand(chosen < count ? 0 : 1), chosen % count);
  });
}

// The parts of the member that the operands from `first_index` on lead to.
Range DagBuilder::member_parts(std::size_t first_index) {
  const ir::Types& types = context_.module.types;
  const auto part_count = [&](ir::TypeId type) {
    return static_cast<std::uint32_t>(context_.shapes[type].parts.size());
  };
  ir::TypeId type = context_.type_of(operand(0));
  std::uint32_t first = 0;
  for (std::size_t at = first_index; at < context_[current_].operands.count; ++at) {
    const std::uint64_t index = context_.module.constants[operand(at)].low;
    if (types[type].kind == ir::TypeKind::Array) {
      first += index * part_count(types[type].element);
    } else {
      for (std::uint64_t field = 0; field < index; ++field)
        first += part_count(types[type].members[field]);
    }
    type = types.member_type(type, index);
  }
  return {first, part_count(type)};
}

DagBuilder::Parts DagBuilder::extract_value() {
  const Range member = member_parts(1);
  return {parts_of(operand(0)).first + member.first, member.count};
}

DagBuilder::Parts DagBuilder::insert_value() {
  const Range member = member_parts(2);
  const Parts old = parts_of(operand(0));
  const Parts inserted = parts_of(operand(1));
  const std::uint32_t first = parts_.size();
  for (std::uint32_t index = 0; index < old.count; ++index) {
    const bool is_replaced = index >= member.first && index < member.first + member.count;
    parts_.push(is_replaced ? part(inserted, index - member.first) : part(old, index));
  }
  return parts_.since(first);
}

DagBuilder::Parts DagBuilder::bitcast() {
  const Parts source = parts_of(operand(0));
  const std::vector<Part>& from = context_.shape_of(operand(0)).parts;
  const std::vector<Part>& to = context_.shape_of(current_).parts;
  const std::uint32_t first = parts_.size();
  if (lane_type_of(operand(0)).bits == lane_type_of(current_).bits) {
    for (std::uint32_t index = 0; index < source.count; ++index) {
      parts_.push(math_.reinterpret(part(source, index), to[index].kind));
    }
  } else {
    push_from_words(to_words(source, from), to);
  }
  return parts_.since(first);
}

// Lays the parts out as they would be in memory, counting from the first.
DagBuilder::Words DagBuilder::to_words(Parts parts, std::span<const Part> shape) {
  const std::uint32_t start = shape.front().bit_offset;
  Words words((shape.back().bit_offset + shape.back().bits - start + 63) / 64,
              dag_.constant(Kind::I64, 0));
  for (std::uint32_t index = 0; index < shape.size(); ++index) {
    const Part& piece = shape[index];
    const NodeId bits =
        math_.convert(math_.reinterpret(part(parts, index), integer_kind(piece.bits)), Kind::I64);
    const std::uint32_t word = (piece.bit_offset - start) / 64;
    const std::uint32_t shift = (piece.bit_offset - start) % 64;
    words[word] = dag_.binary(Op::Or, words[word], dag_.binary(Op::Shl, bits, shift));
    if (shift + piece.bits > 64) words[word + 1] = dag_.binary(Op::LShr, bits, 64 - shift);
  }
  return words;
}

void DagBuilder::push_from_words(const Words& words, std::span<const Part> shape) {
  for (const Part& piece : shape) {
    const std::uint32_t word = (piece.bit_offset - shape.front().bit_offset) / 64;
    const std::uint32_t shift = (piece.bit_offset - shape.front().bit_offset) % 64;
    NodeId bits = dag_.binary(Op::LShr, words[word], shift);
    if (shift + piece.bits > 64) {
      bits = dag_.binary(Op::Or, bits, dag_.binary(Op::Shl, words[word + 1], 64 - shift));
    }
    parts_.push(math_.reinterpret(math_.resize({bits, {}, 64}, piece.bits).low, piece.kind));
  }
}

}  // namespace rootwalk::isel
