#include "isel/dag/builder/bit_layout.h"

namespace rootwalk::isel {
namespace {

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
  return builder.dag.binary(Op::JoinHalves, low, builder.math.reinterpret(words[1], Kind::F64));
}

void push_unpacked_lanes(Builder& builder, NodeId packed, std::span<const Part> shape) {
  Dag& dag = builder.dag;
  const NodeId low = dag.unary(Op::MoveBits, Kind::I64, packed);
  const NodeId high =
      dag.unary(Op::MoveBits, Kind::I64, dag.unary(Op::HighHalf, Kind::F64, packed));
  push_parts_of_words(builder, {low, high}, shape);
}

}  // namespace rootwalk::isel
