#include "target/x64/chunks.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

namespace rootwalk::x64 {
namespace {

using namespace isel;
using ir::Predicate;
using machine::Opcode;

Shape integer_of_size(unsigned bytes) {
  return {.parts = {Part{integer_kind(8 * bytes), static_cast<std::uint8_t>(8 * bytes)}}};
}

// Comparisons.

NodeId inverted(const Lanes& lanes, NodeId mask) {
  return lanes.apply(Opcode::PackedXor, mask, lanes.splat(UINT64_MAX));
}

// Two lanes of 8 bytes are equal if both their halves are.
NodeId equal_lanes(const Lanes& lanes, NodeId a, NodeId b) {
  if (lanes.has(Opcode::PackedEqual)) return lanes.apply(Opcode::PackedEqual, a, b);
  const NodeId halves = lanes.of_size(4).apply(Opcode::PackedEqual, a, b);
  const NodeId others = lanes.apply(Opcode::Shuffle, halves, {}, choosing(1, 0, 3, 2));
  return lanes.apply(Opcode::PackedAnd, halves, others);
}

// Of 8 bytes, the high halves decide. Where those are equal, `b - a` leaves all ones in the high
// half just if the low half had to borrow.
NodeId greater_lanes(const Lanes& lanes, NodeId a, NodeId b) {
  if (lanes.has(Opcode::PackedGreater)) return lanes.apply(Opcode::PackedGreater, a, b);
  const Lanes halves = lanes.of_size(4);
  const NodeId borrowed = lanes.apply(Opcode::PackedSub, b, a);
  const NodeId by_low = lanes.apply(Opcode::PackedAnd, equal_lanes(halves, a, b), borrowed);
  const NodeId in_high = lanes.apply(Opcode::PackedOr, greater_lanes(halves, a, b), by_low);
  return lanes.apply(Opcode::Shuffle, in_high, {}, choosing(1, 1, 3, 3));
}

NodeId compare_float_lanes(const Lanes& lanes, Predicate predicate, NodeId a, NodeId b) {
  using enum Predicate;
  // The eight that SSE has, in the order of its immediates.
  constexpr std::array known = {Oeq, Olt, Ole, Uno, Une, Fuge, Fugt, Ord};
  if (predicate == True || predicate == False) {
    return lanes.splat(predicate == True ? UINT64_MAX : 0);
  }
  if (predicate == One) return inverted(lanes, compare_float_lanes(lanes, Ueq, a, b));
  if (predicate == Ueq) {
    const NodeId is_equal = compare_float_lanes(lanes, Oeq, a, b);
    return lanes.apply(Opcode::PackedOr, is_equal, compare_float_lanes(lanes, Uno, a, b));
  }
  const auto number = std::ranges::find(known, predicate) - known.begin();
  if (number == known.size()) return compare_float_lanes(lanes, info(predicate).swapped, b, a);
  return lanes.apply(Opcode::PackedFloatCompare, a, b, static_cast<int>(number));
}

// Shuffles.

// Whether each lane that matters comes from where `expected(lane)` says.
template <class Expected>
bool follows(std::span<const LaneSource> sources, Expected expected) {
  for (unsigned lane = 0; lane < sources.size(); ++lane) {
    const LaneSource wanted = expected(lane);
    const auto [chunk, index] = sources[lane];
    if (chunk && (chunk != wanted.chunk || index != wanted.index)) return false;
  }
  return true;
}

// The same shuffle in lanes of twice the size. Empty if it parts some pair of lanes.
std::vector<LaneSource> in_pairs(std::span<const LaneSource> sources) {
  std::vector<LaneSource> pairs;
  for (std::size_t lane = 0; lane < sources.size(); lane += 2) {
    const LaneSource either = sources[lane].chunk ? sources[lane] : sources[lane + 1];
    const auto half = [&](unsigned at) {
      return LaneSource{either.chunk, either.index / 2 * 2 + at};
    };
    if (!follows(sources.subspan(lane, 2), half)) return {};
    pairs.push_back({either.chunk, either.index / 2});
  }
  return pairs;
}

// Any four lanes of 4 bytes take at most three instructions. `any` serves for those that don't
// matter.
NodeId shuffle_four(const Lanes& lanes, std::array<LaneSource, 4> sources, NodeId any) {
  for (unsigned lane = 0; lane < 4; ++lane) {
    if (!sources[lane].chunk) sources[lane] = sources[lane ^ 1];
    if (!sources[lane].chunk) sources[lane].chunk = any;
  }
  const auto [a, b, c, d] = sources;
  if (a.chunk == b.chunk && c.chunk == d.chunk) {
    const int choice = choosing(a.index, b.index, c.index, d.index);
    return a.chunk == c.chunk ? lanes.apply(Opcode::Shuffle, a.chunk, {}, choice)
                              : lanes.apply(Opcode::ShuffleTwo, a.chunk, c.chunk, choice);
  }
  const auto each_twice = [&](LaneSource x, LaneSource y) {
    return shuffle_four(lanes, {x, x, y, y}, any);
  };
  const NodeId low = each_twice(a, b);
  return lanes.apply(Opcode::ShuffleTwo, low, each_twice(c, d), choosing(0, 2, 0, 2));
}

}  // namespace

NodeId in_sse_register(Builder& builder, NodeId node) {
  return builder.math.reinterpret(node,
                                  size_of(builder.dag.kind(node)) == 4 ? Kind::F32 : Kind::F64);
}

NodeId load_chunk(Builder& builder, NodeId address, unsigned bytes) {
  Dag& dag = builder.dag;
  if (bytes >= chunk_bytes) return dag.load(Kind::Bytes16, address, chunk_bytes);
  if (bytes == 4 || bytes == 8) return dag.load(bytes == 4 ? Kind::F32 : Kind::F64, address, bytes);
  if (bytes < 8) {
    const Parts integer = load_value(builder, integer_of_size(bytes), address);
    return in_sse_register(builder, builder.part(integer, 0));
  }
  const NodeId low = load_chunk(builder, address, 8);
  const NodeId high = load_chunk(builder, dag.offset(address, 8), bytes - 8);
  return Lanes{builder, 8}.apply(Opcode::InterleaveLow, low, high);
}

void store_chunk(Builder& builder, NodeId chunk, NodeId address, unsigned bytes) {
  Dag& dag = builder.dag;
  if (bytes >= chunk_bytes || bytes == 4 || bytes == 8) {
    return dag.store(chunk, address, std::min(bytes, chunk_bytes));
  }
  if (bytes < 8) {
    const NodeId integer = dag.unary(Op::Bitcast, integer_kind(8 * bytes), chunk);
    return store_value(builder, integer_of_size(bytes), builder.single(integer), address);
  }
  store_chunk(builder, chunk, address, 8);
  const NodeId high = dag.unary(Op::HighHalf, Kind::F64, chunk);
  store_chunk(builder, high, dag.offset(address, 8), bytes - 8);
}

// Each half is joined first, so a splat takes few steps.
NodeId join_lanes(Builder& builder, std::span<const NodeId> lanes, unsigned size) {
  if (lanes.size() == 1) return in_sse_register(builder, lanes[0]);
  const std::size_t half = std::bit_ceil(lanes.size()) / 2;
  const NodeId low = join_lanes(builder, lanes.first(half), size);
  const NodeId high = join_lanes(builder, lanes.subspan(half), size);
  return Lanes{builder, static_cast<unsigned>(half * size)}.apply(Opcode::InterleaveLow, low, high);
}

NodeId Lanes::apply(Opcode opcode, NodeId a, NodeId b, int immediate) const {
  const Node node{.op = Op::Packed,
                  .kind = Kind::Bytes16,
                  .size = static_cast<std::uint8_t>(size),
                  .id = static_cast<std::uint32_t>(opcode),
                  .value = immediate};
  return b ? builder.dag.share(node, {a, b}) : builder.dag.share(node, {a});
}

NodeId Lanes::splat(std::uint64_t number) const {
  const std::uint64_t ones = low_mask(8 * size);
  const std::uint64_t word = (number & ones) * (UINT64_MAX / ones);
  return builder.dag.leaf(Kind::Bytes16, builder.context.literal(word, word));
}

NodeId Lanes::multiply(NodeId a, NodeId b) const {
  if (has(Opcode::PackedMultiply)) return apply(Opcode::PackedMultiply, a, b);
  // The other sizes are multiplied by halves of a larger lane.
  const Lanes large = of_size(size == 1 ? 2 : 8);
  const Opcode times = size == 1 ? Opcode::PackedMultiply : Opcode::PackedMultiplyWide;
  const unsigned half = 4 * large.size;
  const NodeId a_high = large.shift(Opcode::PackedShiftRight, a, half);
  const NodeId b_high = large.shift(Opcode::PackedShiftRight, b, half);
  const NodeId low = large.apply(times, a, b);
  if (size == 8) {
    const NodeId one = apply(times, a_high, b);
    const NodeId crossed = apply(Opcode::PackedAdd, one, apply(times, a, b_high));
    return apply(Opcode::PackedAdd, low, shift(Opcode::PackedShiftLeft, crossed, half));
  }
  const NodeId high =
      large.shift(Opcode::PackedShiftLeft, large.apply(times, a_high, b_high), half);
  return apply(Opcode::PackedOr, apply(Opcode::PackedAnd, low, large.splat(low_mask(half))), high);
}

NodeId Lanes::shift(Opcode opcode, NodeId a, unsigned count) const {
  if (has(opcode)) return apply(opcode, a, {}, static_cast<int>(count));
  if (opcode == Opcode::PackedShiftRightSigned) {
    // Flipping the sign bit where it has got to, and subtracting it there, copies it upward.
    const NodeId sign = splat((std::uint64_t{1} << (8 * size - 1)) >> count);
    const NodeId shifted = shift(Opcode::PackedShiftRight, a, count);
    return apply(Opcode::PackedSub, apply(Opcode::PackedXor, shifted, sign), sign);
  }
  // Bytes are shifted in pairs, and then lose the bits that came from their neighbours.
  const NodeId pairs = of_size(2).shift(opcode, a, count);
  const unsigned kept = opcode == Opcode::PackedShiftLeft ? 0xFFU << count : 0xFFU >> count;
  return apply(Opcode::PackedAnd, pairs, splat(kept));
}

NodeId Lanes::compare(Predicate predicate, NodeId a, NodeId b) const {
  using enum Predicate;
  if (info(predicate).is_floating()) return compare_float_lanes(*this, predicate, a, b);
  if (predicate == Eq) return equal_lanes(*this, a, b);
  if (predicate == Sgt) return greater_lanes(*this, a, b);
  if (predicate == Ugt) {
    const NodeId flipped = apply(Opcode::PackedXor, a, top_bits());
    return greater_lanes(*this, flipped, apply(Opcode::PackedXor, b, top_bits()));
  }
  if (predicate == Slt || predicate == Ult) return compare(info(predicate).swapped, b, a);
  return inverted(*this, compare(info(predicate).inverse, a, b));
}

NodeId Lanes::select(NodeId mask, NodeId if_true, NodeId if_false) const {
  if (if_true == splat(0)) return apply(Opcode::PackedAndNot, mask, if_false);
  if (if_false == splat(0)) return apply(Opcode::PackedAnd, mask, if_true);
  const NodeId chosen = apply(Opcode::PackedAnd, if_true, mask);
  return apply(Opcode::PackedOr, chosen, apply(Opcode::PackedAndNot, mask, if_false));
}

// Narrow keeps a number that fits, so each lane is first made the number that its low half holds.
NodeId Lanes::truncate(NodeId a, NodeId b, bool are_masks) const {
  if (size == 8) return apply(Opcode::ShuffleTwo, a, b, choosing(0, 2, 0, 2));
  const auto fitted = [&](NodeId chunk) {
    if (are_masks) return chunk;
    const NodeId raised = shift(Opcode::PackedShiftLeft, chunk, 4 * size);
    return shift(Opcode::PackedShiftRightSigned, raised, 4 * size);
  };
  const NodeId first = fitted(a);
  return apply(Opcode::Narrow, first, fitted(b));
}

NodeId Lanes::shuffle(std::span<const LaneSource> sources) const {
  const auto is_known = [](const LaneSource& source) { return bool{source.chunk}; };
  const auto known = std::ranges::find_if(sources, is_known);
  if (known == sources.end()) return splat(0);
  if (size == chunk_bytes) return known->chunk;
  if (const std::vector<LaneSource> pairs = in_pairs(sources); !pairs.empty()) {
    return of_size(2 * size).shuffle(pairs);
  }

  const LaneSource first = sources[0];
  const LaneSource second = sources[1];
  const unsigned half = sources.size() / 2;
  for (const unsigned start : {0U, half}) {
    const auto in_turn = [&](unsigned lane) {
      return LaneSource{lane % 2 == 0 ? first.chunk : second.chunk, start + lane / 2};
    };
    if (!first.chunk || !second.chunk || !follows(sources, in_turn)) continue;
    return apply(start == 0 ? Opcode::InterleaveLow : Opcode::InterleaveHigh, first.chunk,
                 second.chunk);
  }
  if (size >= 4) {
    std::array<LaneSource, 4> quarters;
    for (unsigned at = 0, each = size / 4; at < 4; ++at) {
      quarters[at] = {sources[at / each].chunk, sources[at / each].index * each + at % each};
    }
    return shuffle_four(*this, quarters, known->chunk);
  }
  const auto in_order = [&](unsigned lane) { return LaneSource{first.chunk, first.index + lane}; };
  if (!follows(sources, in_order)) return {};
  return apply(Opcode::ShiftBytes, first.chunk, {}, static_cast<int>(first.index * size));
}

}  // namespace rootwalk::x64
