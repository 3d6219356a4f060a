// Builds instructions on packed vectors (isel/parts.h), a chunk at a time, from what chunks.h can
// do. This is only for speed. Whatever is declined here, the builder does lane by lane, so a reader
// can skip both files.
//
//     %a = load <8 x i8>, ptr %p              one chunk, of which 8 bytes are loaded
//     %b = zext <8 x i8> %a to <8 x i32>      two chunks: each lane is interleaved with 0, twice
//     %c = add <8 x i32> %b, %sums            two `paddd`
//     %d = udiv <8 x i32> %c, %counts         declined: %c is unpacked, and divided eight times

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "target/x64/chunks.h"

namespace rootwalk::x64 {
namespace {

using namespace isel;
using machine::Opcode;

// A packed vector's nodes, while they are being worked on.
struct Chunks {
  unsigned lane_count = 0;
  unsigned lane_size = 0;
  std::array<NodeId, most_chunks> nodes;

  unsigned count() const { return chunks_for(lane_count, lane_size); }
  // Past the end, where no lane matters, the last one serves again.
  NodeId operator[](unsigned index) const { return nodes[std::min(index, count() - 1)]; }
};

template <class Compute>
Chunks make_chunks(unsigned lane_count, unsigned lane_size, Compute compute) {
  Chunks result{lane_count, lane_size};
  for (unsigned index = 0; index < result.count(); ++index) result.nodes[index] = compute(index);
  return result;
}

Packed keep_chunks(Builder& builder, const Chunks& chunks) {
  const std::uint32_t first = builder.mark();
  for (unsigned index = 0; index < chunks.count(); ++index) builder.push(chunks[index]);
  return {builder.since(first), static_cast<std::uint8_t>(chunks.lane_size)};
}

bool is_plain_access(const ir::Value& access) {
  return !access.is_volatile && !ir::is_atomic(access.ordering);
}

// Two references are loaded both apart and together. If they are only stored again, with no call in
// between to make them stale, then the loads of the lanes are dead and cost nothing.
bool copy_references(Builder& builder, ValueId value) {
  const ir::Value& access = builder.instruction();
  if (builder.lane_count_of(value) != 2 || !is_plain_access(access)) return false;
  if (access.opcode == ir::Opcode::Load) {
    builder.define(value, build_load(builder));
    const NodeId chunk = load_chunk(builder, builder.node_of(builder.operand(0)), chunk_bytes);
    builder.define(value, Packed{builder.single(chunk), 8});
    return true;
  }
  const Packed packed = access.opcode == ir::Opcode::Store ? builder.find_packed(value) : Packed{};
  if (!packed || !builder.dag.is_since_last_call(builder.part(packed.chunks, 0))) return false;
  store_chunk(builder, builder.part(packed.chunks, 0), builder.node_of(builder.operand(1)),
              chunk_bytes);
  return true;
}

// If a `select` is `a < b ? a : b`, say, this gives `olt`.
std::optional<ir::Predicate> predicate_of_choices(const Context& context, ValueId select) {
  const std::span<const ValueId> operands = context.function().operands(select);
  const std::span<const ValueId> compared = context.function().operands(operands[0]);
  if (!std::ranges::is_permutation(compared, operands.subspan(1))) return std::nullopt;
  const ir::Predicate predicate = context[operands[0]].predicate;
  return compared[0] == operands[1] ? predicate : ir::info(predicate).swapped;
}

// A single floating-point number is chosen by a mask too, if a comparison of such numbers in this
// block decides. That keeps it in its SSE register, where `cmov` would take it out and back.
bool select_by_mask(Builder& builder) {
  const Context& context = builder.context;
  const ValueId condition = builder.operand(0);
  if (!condition.is_local() || context[condition].opcode != ir::Opcode::FCmp) return false;
  const std::span<const ValueId> compared = context.function().operands(condition);
  const auto order = predicate_of_choices(context, builder.current());
  if (context[condition].block != builder.instruction().block ||
      context.type_id_of(compared[0]) != builder.instruction().type ||
      order == ir::Predicate::Olt || order == ir::Predicate::Ogt) {
    return false;
  }
  const std::array nodes = {builder.node_of(compared[0]), builder.node_of(compared[1]),
                            builder.node_of(builder.operand(1)),
                            builder.node_of(builder.operand(2))};
  const Kind kind = builder.dag.kind(nodes[0]);
  const Lanes lanes{builder, size_of(kind)};
  const NodeId mask = lanes.compare(context[condition].predicate, nodes[0], nodes[1]);
  const NodeId chosen = builder.math.reinterpret(lanes.select(mask, nodes[2], nodes[3]), kind);
  builder.define(builder.current(), builder.single(chosen));
  return true;
}

// How a lane is made wider. A mask's bits are all alike, so it is its own sign.
enum class Filling : std::uint8_t { Zeros, Sign, Mask };

// Builds the current instruction. A function that gives no result has declined.
class PackedBuilder {
 public:
  using Result = std::optional<Chunks>;

  // `value` is the vector that the instruction gives or stores.
  PackedBuilder(Builder& builder, ValueId value)
      : builder_(builder),
        context_(builder.context),
        shape_(context_.shape_of(value)),
        lane_count_(shape_.parts.size()),
        lanes_{builder, shape_.lane_size},
        is_mask_(is_mask(value)) {}

  bool run() {
    if (builder_.instruction().opcode == ir::Opcode::Store) return store();
    Result result = compute();
    if (!result) return false;
    if (is_mask_ && context_.values[builder_.current()].is_exported) {
      result = resize(*result, shape_.lane_size, Filling::Mask);
    }
    builder_.define(builder_.current(), keep_chunks(builder_, *result));
    return true;
  }

 private:
  // Operands.

  ValueId operand(std::size_t index) const { return builder_.operand(index); }
  bool is_mask(ValueId value) const { return builder_.lane_bits_of(value) == 1; }
  bool is_made_by(ValueId value, ir::Opcode opcode) const {
    return value.is_local() && context_[value].opcode == opcode;
  }
  // Whether it is packed, in lanes that are numbers.
  bool has_numbers(ValueId value) const { return context_.is_packed(value) && !is_mask(value); }

  Chunks chunks_of(ValueId value) const {
    const Packed packed = builder_.packed_of(value);
    return make_chunks(builder_.lane_count_of(value), packed.lane_size,
                       [&](unsigned at) { return builder_.part(packed.chunks, at); });
  }
  // Only a mask's lanes can be of another size than is wanted.
  Chunks chunks_of(ValueId value, unsigned lane_size) const {
    return resize(chunks_of(value), lane_size, Filling::Mask);
  }

  // The number that a constant has in every lane.
  std::optional<std::uint64_t> splat_number(ValueId value) const {
    if (!value.is_constant()) return std::nullopt;
    ir::Module& module = context_.module;
    const ValueId first = module.member_of(value, 0);
    for (unsigned lane = 1; lane < lane_count_; ++lane) {
      if (module.member_of(value, lane) != first) return std::nullopt;
    }
    return ir::is_number(module, first) ? std::optional(module.constants[first].low) : std::nullopt;
  }

  // These apply `compute(lanes, chunk...)` to each chunk of one value, or of two.
  template <class Compute>
  Chunks map(const Chunks& a, Compute compute) const {
    const Lanes lanes = lanes_.of_size(a.lane_size);
    return make_chunks(lane_count_, a.lane_size,
                       [&](unsigned at) { return compute(lanes, a[at]); });
  }
  template <class Compute>
  Chunks map(ValueId first, ValueId second, Compute compute) const {
    const Chunks a = chunks_of(first);
    const Chunks b = chunks_of(second, a.lane_size);
    const Lanes lanes = lanes_.of_size(a.lane_size);
    return make_chunks(lane_count_, a.lane_size,
                       [&](unsigned at) { return compute(lanes, a[at], b[at]); });
  }

  // Arithmetic. An intrinsic's operands begin at 1.

  Result binary(Opcode opcode, std::size_t first = 0) const {
    if (!lanes_.has(opcode)) return {};
    return map(operand(first), operand(first + 1),
               [&](Lanes lanes, NodeId a, NodeId b) { return lanes.apply(opcode, a, b); });
  }

  Result with_constant(Opcode opcode, ValueId value, std::uint64_t number) const {
    return map(chunks_of(value),
               [&](Lanes lanes, NodeId a) { return lanes.apply(opcode, a, lanes.splat(number)); });
  }

  // Whether each lane is known to fit 16 bits, with its sign.
  bool is_short(ValueId value) const {
    if (const auto number = splat_number(value)) return *number < 1 << 15;
    const bool is_signed = is_made_by(value, ir::Opcode::SExt);
    if (!is_signed && !is_made_by(value, ir::Opcode::ZExt)) return false;
    return builder_.lane_bits_of(context_.function().operands(value)[0]) <= (is_signed ? 16 : 15);
  }

  Result multiply() const {
    const bool are_short = lanes_.size == 4 && is_short(operand(0)) && is_short(operand(1));
    return map(operand(0), operand(1), [&](Lanes lanes, NodeId a, NodeId b) {
      if (!are_short) return lanes.multiply(a, b);
      const NodeId low = lanes.apply(Opcode::PackedAnd, b, lanes.splat(0xFFFF));
      return lanes.apply(Opcode::PackedMultiplyPairs, a, low);
    });
  }

  // SSE2 shifts all the lanes by one count, so the counts must be a *splat*: the same in each lane.
  Result shift(Opcode opcode) const {
    const ValueId counts = operand(1);
    if (const auto count = splat_number(counts)) {
      return map(chunks_of(operand(0)), [&](Lanes lanes, NodeId a) {
        return lanes.shift(opcode, a, *count % (8ULL * lanes.size));
      });
    }
    const bool is_splat = is_made_by(counts, ir::Opcode::ShuffleVector) &&
                          splat_number(context_.function().operands(counts)[2]) == 0U;
    if (!is_splat || !lanes_.has(opcode)) return {};
    const NodeId count =
        in_sse_register(builder_, builder_.math.convert(builder_.node_of(counts), Kind::I64));
    return map(chunks_of(operand(0)),
               [&](Lanes lanes, NodeId a) { return lanes.apply(opcode, a, count); });
  }

  Result compare() const {
    if (!has_numbers(operand(0))) return {};
    return map(operand(0), operand(1), [&](Lanes lanes, NodeId a, NodeId b) {
      return lanes.compare(builder_.instruction().predicate, a, b);
    });
  }

  // `a < b ? a : b` is one instruction for floating-point numbers, and so is `a > b ? a : b`.
  Result choose_floating() const {
    if (!is_made_by(operand(0), ir::Opcode::FCmp)) return {};
    const auto predicate = predicate_of_choices(context_, builder_.current());
    if (predicate == ir::Predicate::Olt) return binary(Opcode::PackedFloatMin, 1);
    return predicate == ir::Predicate::Ogt ? binary(Opcode::PackedFloatMax, 1) : Result{};
  }

  Result select() const {
    if (Result chosen = choose_floating()) return chosen;
    const Chunks if_true = chunks_of(operand(1));
    const Chunks if_false = chunks_of(operand(2), if_true.lane_size);
    Chunks mask{lane_count_, if_true.lane_size};
    if (context_.is_packed(operand(0))) {
      mask = chunks_of(operand(0), mask.lane_size);
    } else {
      const NodeId zero = builder_.dag.constant(Kind::I32, 0);
      const NodeId bits = builder_.dag.binary(Op::Sub, zero, builder_.node_of(operand(0)));
      mask.nodes.fill(lanes_.apply(Opcode::Shuffle, in_sse_register(builder_, bits), {}, 0));
    }
    return make_chunks(lane_count_, mask.lane_size, [&](unsigned at) {
      return lanes_.select(mask[at], if_true[at], if_false[at]);
    });
  }

  // Conversions.

  // A step at a time, each of which doubles the lanes' size or halves it.
  Chunks resize(const Chunks& from, unsigned lane_size, Filling filling) const {
    if (from.lane_size == lane_size) return from;
    const Lanes lanes = lanes_.of_size(from.lane_size);
    const auto halved = [&](unsigned at) {
      return lanes.truncate(from[2 * at], from[2 * at + 1], filling == Filling::Mask);
    };
    const auto doubled = [&](unsigned at) {
      const NodeId low = from[at / 2];
      NodeId high = low;
      if (filling == Filling::Zeros) high = lanes.splat(0);
      if (filling == Filling::Sign) high = lanes.is_negative(low);
      return lanes.apply(at % 2 == 0 ? Opcode::InterleaveLow : Opcode::InterleaveHigh, low, high);
    };
    const Chunks next = lane_size < from.lane_size
                            ? make_chunks(from.lane_count, from.lane_size / 2, halved)
                            : make_chunks(from.lane_count, from.lane_size * 2, doubled);
    return resize(next, lane_size, filling);
  }

  Result resize_operand(Filling filling) const {
    if (!context_.is_packed(operand(0))) return {};
    if (!is_mask(operand(0))) return resize(chunks_of(operand(0)), lanes_.size, filling);
    const Chunks mask = chunks_of(operand(0), lanes_.size);
    if (filling == Filling::Sign) return mask;
    return map(mask, [](Lanes lanes, NodeId a) {
      return lanes.apply(Opcode::PackedAnd, a, lanes.splat(1));
    });
  }

  // Between lanes of 4 bytes and of 8, SSE2 converts two at a time, in the low half of a chunk.
  Chunks convert(Lanes lanes, Opcode opcode, const Chunks& from, unsigned lane_size) const {
    return make_chunks(lane_count_, lane_size, [&](unsigned at) {
      if (lane_size == from.lane_size) return lanes.apply(opcode, from[at]);
      if (lane_size == 8) {
        const NodeId both = from[at / 2];
        const NodeId half = at % 2 == 0 ? both : builder_.dag.unary(Op::HighHalf, Kind::F64, both);
        return lanes.apply(opcode, half);
      }
      const NodeId low = lanes.apply(opcode, from[2 * at]);
      const NodeId high = lanes.apply(opcode, from[2 * at + 1]);
      return lanes.of_size(8).apply(Opcode::InterleaveLow, low, high);
    });
  }

  // SSE2 has only signed integers of 4 bytes for these two, and smaller ones of either sign fit.
  bool fits_signed_lane(ValueId integers, Filling filling) const {
    return builder_.lane_bits_of(integers) <= (filling == Filling::Sign ? 32 : 16);
  }
  Result to_floating(Filling filling) const {
    if (!has_numbers(operand(0)) || !fits_signed_lane(operand(0), filling)) return {};
    const Chunks integers = resize(chunks_of(operand(0)), 4, filling);
    return convert(lanes_, Opcode::PackedIntegerToFloat, integers, lanes_.size);
  }
  Result from_floating(Filling filling) const {
    if (!has_numbers(operand(0)) || !fits_signed_lane(builder_.current(), filling)) return {};
    const Chunks from = chunks_of(operand(0));
    const Lanes lanes = lanes_.of_size(from.lane_size);
    return resize(convert(lanes, Opcode::PackedFloatToInteger, from, 4), lanes_.size, filling);
  }

  Result resize_floating() const {
    if (!has_numbers(operand(0))) return {};
    const Chunks from = chunks_of(operand(0));
    return convert(lanes_.of_size(from.lane_size), Opcode::PackedFloatToFloat, from, lanes_.size);
  }

  Result same_bits() const {
    if (!has_numbers(operand(0))) return {};
    return Chunks{lane_count_, lanes_.size, chunks_of(operand(0)).nodes};
  }

  // Moving lanes. A vector that is put together from scalars is packed only once it is whole.

  bool is_packed_already(ValueId value) const {
    return context_.is_packed(value) && builder_.find_packed(value);
  }

  template <class SourceOf>
  Result gather(unsigned lane_size, SourceOf source_of) const {
    const unsigned each = chunk_bytes / lane_size;
    Chunks result{lane_count_, lane_size};
    if (result.count() > most_chunks) return {};
    for (unsigned at = 0; at < result.count(); ++at) {
      std::vector<LaneSource> sources(each);
      for (unsigned lane = 0; lane < each && at * each + lane < lane_count_; ++lane) {
        sources[lane] = source_of(at * each + lane);
      }
      result.nodes[at] = lanes_.of_size(lane_size).shuffle(sources);
      if (!result.nodes[at]) return {};
    }
    return result;
  }

  static LaneSource lane_of(const Chunks& chunks, unsigned lane) {
    const unsigned each = chunk_bytes / chunks.lane_size;
    return {chunks[lane / each], lane % each};
  }

  Result shuffle() const {
    if (!is_packed_already(operand(0)) && !is_packed_already(operand(1))) return {};
    const Chunks first = chunks_of(operand(0));
    const Chunks second = chunks_of(operand(1), first.lane_size);
    return gather(first.lane_size, [&](unsigned lane) {
      const ValueId choice = context_.module.member_of(operand(2), lane);
      if (!ir::is_number(context_.module, choice)) return LaneSource{};
      const std::uint64_t chosen = context_.module.constants[choice].low;
      return lane_of(chosen < first.lane_count ? first : second, chosen % first.lane_count);
    });
  }

  Result insert() const {
    if (!is_packed_already(operand(0)) || !ir::is_number(context_.module, operand(2))) return {};
    const Chunks old = chunks_of(operand(0));
    const LaneSource added{in_sse_register(builder_, builder_.node_of(operand(1)))};
    return gather(lanes_.size, [&](unsigned lane) {
      return lane == context_.module.constants[operand(2)].low ? added : lane_of(old, lane);
    });
  }

  // Memory.

  Result load() const {
    if (!is_plain_access(builder_.instruction())) return {};
    const NodeId address = builder_.node_of(operand(0));
    return make_chunks(lane_count_, lanes_.size, [&](unsigned index) {
      const unsigned at = index * chunk_bytes;
      return load_chunk(builder_, builder_.dag.offset(address, at), shape_.store_size - at);
    });
  }

  bool store() const {
    if (is_mask_ || !is_plain_access(builder_.instruction())) return false;
    const Chunks chunks = chunks_of(operand(0));
    const NodeId address = builder_.node_of(operand(1));
    for (unsigned at = 0; at < shape_.store_size; at += chunk_bytes) {
      store_chunk(builder_, chunks[at / chunk_bytes], builder_.dag.offset(address, at),
                  shape_.store_size - at);
    }
    return true;
  }

  // Intrinsics.

  Result first_if(ir::Predicate predicate) const {
    return map(operand(1), operand(2), [&](Lanes lanes, NodeId a, NodeId b) {
      return lanes.select(lanes.compare(predicate, a, b), a, b);
    });
  }

  Result absolute() const {
    return map(chunks_of(operand(1)), [](Lanes lanes, NodeId a) {
      const NodeId sign = lanes.is_negative(a);
      return lanes.apply(Opcode::PackedSub, lanes.apply(Opcode::PackedXor, a, sign), sign);
    });
  }

  Result funnel_shift_left() const {
    const unsigned bits = 8 * lanes_.size;
    const unsigned count = splat_number(operand(3)).value_or(0) % bits;
    if (count == 0) return {};
    return map(operand(1), operand(2), [&](Lanes lanes, NodeId high, NodeId low) {
      const NodeId raised = lanes.shift(Opcode::PackedShiftLeft, high, count);
      const NodeId lowered = lanes.shift(Opcode::PackedShiftRight, low, bits - count);
      return lanes.apply(Opcode::PackedOr, raised, lowered);
    });
  }

  Result multiply_and_add() const {
    const Chunks added = chunks_of(operand(3));
    unsigned at = 0;
    return map(operand(1), operand(2), [&](Lanes lanes, NodeId a, NodeId b) {
      const NodeId product = lanes.apply(Opcode::PackedFloatMultiply, a, b);
      return lanes.apply(Opcode::PackedFloatAdd, product, added[at++]);
    });
  }

  // The two lists of what is built here. Anything that they leave out is declined.

  Result intrinsic() const {
    using enum ir::Intrinsic;
    const ir::Intrinsic which = inline_operation(context_, builder_.current());
    if (which == SMin) return first_if(ir::Predicate::Slt);
    if (which == SMax) return first_if(ir::Predicate::Sgt);
    if (which == UMin) return first_if(ir::Predicate::Ult);
    if (which == UMax) return first_if(ir::Predicate::Ugt);
    if (which == Abs) return absolute();
    if (which == SAddSat) return binary(Opcode::PackedAddSigned, 1);
    if (which == UAddSat) return binary(Opcode::PackedAddUnsigned, 1);
    if (which == SSubSat) return binary(Opcode::PackedSubSigned, 1);
    if (which == USubSat) return binary(Opcode::PackedSubUnsigned, 1);
    if (which == Fshl) return funnel_shift_left();
    if (which == FMulAdd) return multiply_and_add();
    if (which == Fabs) return with_constant(Opcode::PackedAnd, operand(1), sign_bit() - 1);
    if (which != Sqrt) return {};
    return map(chunks_of(operand(1)),
               [](Lanes lanes, NodeId a) { return lanes.apply(Opcode::PackedFloatSqrt, a); });
  }

  Result compute() const {
    using enum ir::Opcode;
    const ir::Opcode opcode = builder_.instruction().opcode;
    if (opcode == And) return binary(Opcode::PackedAnd);
    if (opcode == Or) return binary(Opcode::PackedOr);
    if (opcode == Xor) return binary(Opcode::PackedXor);
    if (opcode == ICmp || opcode == FCmp) return compare();
    if (opcode == Select) return select();
    if (opcode == Freeze) return chunks_of(operand(0));
    if (opcode == ShuffleVector) return shuffle();
    if (is_mask_) return {};

    if (opcode == Add) return binary(Opcode::PackedAdd);
    if (opcode == Sub) return binary(Opcode::PackedSub);
    if (opcode == Mul) return multiply();
    if (opcode == Shl) return shift(Opcode::PackedShiftLeft);
    if (opcode == LShr) return shift(Opcode::PackedShiftRight);
    if (opcode == AShr) return shift(Opcode::PackedShiftRightSigned);
    if (opcode == FAdd) return binary(Opcode::PackedFloatAdd);
    if (opcode == FSub) return binary(Opcode::PackedFloatSub);
    if (opcode == FMul) return binary(Opcode::PackedFloatMultiply);
    if (opcode == FDiv) return binary(Opcode::PackedFloatDivide);
    if (opcode == FNeg) return with_constant(Opcode::PackedXor, operand(0), sign_bit());
    if (opcode == Trunc || opcode == ZExt) return resize_operand(Filling::Zeros);
    if (opcode == PtrToInt || opcode == IntToPtr) return resize_operand(Filling::Zeros);
    if (opcode == SExt) return resize_operand(Filling::Sign);
    if (opcode == UIToFP) return to_floating(Filling::Zeros);
    if (opcode == SIToFP) return to_floating(Filling::Sign);
    if (opcode == FPToUI) return from_floating(Filling::Zeros);
    if (opcode == FPToSI) return from_floating(Filling::Sign);
    if (opcode == FPExt || opcode == FPTrunc) return resize_floating();
    if (opcode == BitCast) return same_bits();
    if (opcode == InsertElement) return insert();
    if (opcode == Load) return load();
    return builder_.instruction().is_call() ? intrinsic() : Result{};
  }

  std::uint64_t sign_bit() const { return std::uint64_t{1} << (8 * lanes_.size - 1); }

  Builder& builder_;
  Context& context_;
  const Shape& shape_;
  unsigned lane_count_;
  Lanes lanes_;
  bool is_mask_;
};

}  // namespace

bool build_packed(Builder& builder) {
  const bool is_store = builder.instruction().opcode == ir::Opcode::Store;
  const ValueId value = is_store ? builder.operand(0) : builder.current();
  if (builder.context.type_of(value).is_floating()) return select_by_mask(builder);
  if (builder.context.type_of(value).holds_references) return copy_references(builder, value);
  return builder.context.is_packed(value) && PackedBuilder(builder, value).run();
}

Packed pack(Builder& builder, const Shape& shape, Parts parts) {
  std::vector<NodeId> lanes(builder.nodes(parts).begin(), builder.nodes(parts).end());
  if (shape.parts[0].bits == 1) {
    const unsigned bits = std::max(32, 8 * shape.lane_size);
    for (NodeId& lane : lanes) lane = builder.math.resize(truth(lane), bits, Sign::Signed).low;
  }
  const std::size_t each = chunk_bytes / shape.lane_size;
  const auto join = [&](unsigned at) {
    const std::span<const NodeId> rest = std::span(lanes).subspan(at * each);
    return join_lanes(builder, rest.first(std::min(each, rest.size())), shape.lane_size);
  };
  return keep_chunks(builder, make_chunks(parts.count, shape.lane_size, join));
}

// A lane of 4 or 8 bytes is shuffled to the low end. A smaller one is cut from the 4 around it.
Parts unpack(Builder& builder, const Shape& shape, Packed packed) {
  Arithmetic& math = builder.math;
  const std::uint32_t first = builder.mark();
  for (unsigned lane = 0; lane < shape.parts.size(); ++lane) {
    const Part& part = shape.parts[lane];
    const unsigned at = lane * packed.lane_size;
    NodeId node = builder.part(packed.chunks, at / chunk_bytes);
    if (const unsigned quarter = at % chunk_bytes / 4; quarter != 0) {
      node = Lanes{builder, 4}.apply(Opcode::Shuffle, node, {}, choosing(quarter, 3, 3, 3));
    }
    node = math.reinterpret(node, part.kind);
    if (part.bits < 32) {
      node = math.wrap({builder.dag.binary(Op::LShr, node, 8ULL * (at % 4)), {}, part.bits}).low;
    }
    builder.push(node);
  }
  return builder.since(first);
}

}  // namespace rootwalk::x64
