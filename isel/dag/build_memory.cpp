// Builds loads, stores and atomics, the growing of the stack, and copying and filling memory.
//
// A value is loaded or stored one part at a time: `load {i32, ptr}` is two loads, 8 bytes apart.
// The exception is a value whose parts share bytes, as those of an <8 x i1> do. That goes through
// whole words, which are then taken apart with shifts and masks.

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "isel/dag/builder.h"

namespace rootwalk::isel {
namespace {

// Up to this many bytes are copied or set without calling the C library.
constexpr std::uint64_t most_inline_bytes = 96;

bool is_small_constant(const Dag& dag, NodeId size) {
  return dag.is_constant(size) && dag.unsigned_value(size) <= most_inline_bytes;
}

// An i24 is three bytes and no more, so it is read and written as two and one. Where accesses must
// be aligned, a double in a packed struct is cut up in the same way.
NodeId load_bytes(Builder& builder, Kind kind, NodeId address, unsigned size,
                  std::uint64_t alignment, bool is_ordered) {
  Dag& dag = builder.dag;
  const unsigned first = access_size(builder, size, alignment);
  const Kind loaded = first < size && is_floating(kind) ? integer_kind(8 * size) : kind;
  const NodeId low =
      is_ordered ? dag.ordered_load(loaded, address, first) : dag.load(loaded, address, first);
  if (first == size) return low;
  const NodeId rest =
      load_bytes(builder, loaded, dag.offset(address, first), size - first, first, is_ordered);
  const NodeId whole = dag.binary(Op::Or, low, dag.binary(Op::Shl, rest, 8ULL * first));
  return builder.math.reinterpret(whole, kind);
}

void store_bytes(Builder& builder, NodeId value, NodeId address, unsigned size,
                 std::uint64_t alignment) {
  Dag& dag = builder.dag;
  const unsigned first = access_size(builder, size, alignment);
  if (first < size && is_floating(dag.kind(value))) {
    value = builder.math.reinterpret(value, integer_kind(8 * size));
  }
  dag.store(value, address, first);
  if (first == size) return;
  const NodeId rest = dag.binary(Op::LShr, value, 8ULL * first);
  store_bytes(builder, rest, dag.offset(address, first), size - first, first);
}

// The node for the current `atomicrmw` or `cmpxchg`. The last of its inputs is the address.
NodeId add_atomic(Builder& builder, Op op, Kind kind, std::initializer_list<Input> inputs) {
  const auto bits = static_cast<std::uint8_t>(builder.lane_bits_of(builder.operand(1)));
  return builder.dag.add({.op = op,
                          .kind = kind,
                          .size = static_cast<std::uint8_t>(bits / 8),
                          .width = bits,
                          .value = static_cast<std::int64_t>(builder.instruction().update)},
                         inputs);
}

}  // namespace

unsigned access_size(const Builder& builder, std::uint64_t size, std::uint64_t alignment,
                     std::uint64_t offset) {
  if (builder.hooks.needs_alignment) size = std::min(size, alignment_at(alignment, offset));
  return std::bit_floor(std::min<std::uint64_t>(size, builder.hooks.widest_access));
}

Parts load_value(Builder& builder, const Shape& shape, NodeId address, std::uint64_t alignment,
                 bool is_ordered) {
  Dag& dag = builder.dag;
  const std::uint32_t first = builder.mark();
  if (shape.is_bit_packed) {
    Words words;
    for (std::uint32_t at = shape.parts.front().byte_offset(); at < shape.store_size; at += 8) {
      const unsigned size = std::min(8U, shape.store_size - at);
      words.push_back(load_bytes(builder, Kind::I64, dag.offset(address, at), size,
                                 alignment_at(alignment, at), is_ordered));
    }
    push_parts_of_words(builder, words, shape.parts);
    return builder.since(first);
  }
  for (const Part& part : shape.parts) {
    const NodeId from = dag.offset(address, part.byte_offset());
    const NodeId bytes = load_bytes(builder, part.kind, from, part.store_size(),
                                    alignment_at(alignment, part.byte_offset()), is_ordered);
    builder.push(part.bits % 8 == 0 ? bytes : builder.math.wrap({bytes, {}, part.bits}).low);
  }
  return builder.since(first);
}

void store_value(Builder& builder, const Shape& shape, Parts parts, NodeId address,
                 std::uint64_t alignment) {
  Dag& dag = builder.dag;
  if (shape.is_bit_packed) {
    std::uint32_t at = shape.parts.front().byte_offset();
    for (const NodeId word : to_words(builder, parts, shape.parts)) {
      store_bytes(builder, word, dag.offset(address, at), std::min(8U, shape.store_size - at),
                  alignment_at(alignment, at));
      at += 8;
    }
    return;
  }
  for (std::uint32_t index = 0; index < parts.count; ++index) {
    const Part& part = shape.parts[index];
    const NodeId to = dag.offset(address, part.byte_offset());
    store_bytes(builder, builder.part(parts, index), to, part.store_size(),
                alignment_at(alignment, part.byte_offset()));
  }
}

Parts build_load(Builder& builder) {
  const ir::Value& load = builder.instruction();
  const bool must_stay = load.is_volatile || ir::is_ordered(load.ordering);
  const NodeId address = builder.address_of(builder.operand(0));
  return load_value(builder, builder.context.shape_of(builder.current()), address, load.alignment(),
                    must_stay);
}

void build_store(Builder& builder) {
  const ValueId value = builder.operand(0);
  const Parts parts = builder.parts_of(value);
  store_value(builder, builder.context.shape_of(value), parts,
              builder.address_of(builder.operand(1)), builder.instruction().alignment());
  // A Store waits for all that comes before it. This ordering also makes later loads wait for it.
  if (builder.instruction().ordering == ir::Ordering::SequentiallyConsistent) {
    builder.dag.add({.op = Op::Fence});
  }
}

Parts build_atomic_update(Builder& builder) {
  Arithmetic& math = builder.math;
  const ir::Update update = builder.instruction().update;
  const NodeId address = builder.address_of(builder.operand(0));
  Scalar operand = builder.scalar_of(builder.operand(1));
  const Kind kind = builder.context.shape_of(builder.current()).parts.front().kind;
  const Kind as_bits = is_floating(kind) ? integer_kind(operand.bits) : kind;
  Op op = Op::AtomicUpdate;
  if (update == ir::Update::Exchange) {
    op = Op::Exchange;
    operand.low = math.reinterpret(operand.low, as_bits);
  } else if (update == ir::Update::Add || update == ir::Update::Sub) {
    op = Op::ExchangeAdd;
    if (update == ir::Update::Sub) {
      operand = math.binary(Op::Sub, math.number(operand.bits, 0), operand);
    }
  }
  const NodeId old = add_atomic(builder, op, as_bits, {{operand.low}, {address}});
  return builder.single(math.reinterpret(old, kind));
}

Parts build_compare_exchange(Builder& builder) {
  const NodeId address = builder.address_of(builder.operand(0));
  const NodeId expected = builder.node_of(builder.operand(1));
  const NodeId fresh = builder.node_of(builder.operand(2));
  const Kind kind = builder.context.shape_of(builder.current()).parts.front().kind;
  const NodeId old =
      add_atomic(builder, Op::CompareExchange, kind, {{expected}, {fresh}, {address}});
  const std::uint32_t first = builder.mark();
  builder.push(old);
  builder.push(builder.dag.compare(ir::Predicate::Eq, old, expected));
  return builder.since(first);
}

// The stack pointer must stay aligned, so we take a multiple of its alignment. If the alloca wants
// more than that, we take extra room and round the address up.
Parts build_dynamic_alloca(Builder& builder) {
  const std::uint64_t stack_alignment = builder.lowering.convention.stack_alignment;
  Dag& dag = builder.dag;
  const auto round_up = [&](NodeId value, std::uint64_t multiple) {
    return dag.binary(Op::And, dag.offset(value, multiple - 1), -multiple);
  };
  const ir::Value& alloca = builder.instruction();
  const auto alignment = std::max(stack_alignment, alloca.alignment());
  const NodeId count = builder.math.resize(builder.scalar_of(builder.operand(0)), 64).low;
  const NodeId bytes =
      dag.binary(Op::Mul, count, builder.context.module.types[alloca.element_type].size);
  const NodeId taken = round_up(dag.offset(bytes, alignment - stack_alignment), stack_alignment);
  const NodeId room = dag.add({.op = Op::GrowStack, .kind = Kind::I64}, std::array{Input{taken}});
  return builder.single(alignment > stack_alignment ? round_up(room, alignment) : room);
}

void copy_memory(Builder& builder, NodeId target, NodeId source, NodeId size, Overlap overlap,
                 std::uint64_t alignment) {
  Dag& dag = builder.dag;
  if (!is_small_constant(dag, size)) {
    call_library(builder, overlap == Overlap::None ? "memcpy" : "memmove", {target, source, size});
    return;
  }
  // Everything is read before anything is written, which is all that `memmove` asks.
  const auto total = static_cast<unsigned>(dag.unsigned_value(size));
  std::vector<NodeId> chunks;
  for (unsigned at = 0; at < total; at += dag[chunks.back()].size) {
    const unsigned bytes = access_size(builder, total - at, alignment, at);
    const Kind kind = bytes == 16 ? Kind::Bytes16 : integer_kind(8 * bytes);
    chunks.push_back(dag.load(kind, dag.offset(source, at), bytes));
  }
  unsigned at = 0;
  for (const NodeId chunk : chunks) {
    const std::uint8_t bytes = dag[chunk].size;
    dag.store(chunk, dag.offset(target, at), bytes);
    at += bytes;
  }
}

void set_memory(Builder& builder, NodeId target, NodeId byte, NodeId size,
                std::uint64_t alignment) {
  Dag& dag = builder.dag;
  if (!is_small_constant(dag, size)) {
    call_library(builder, "memset", {target, byte, size});
    return;
  }
  const NodeId word = dag.binary(Op::Mul, builder.math.convert(byte, Kind::I64), one_in_each_byte);
  const auto total = static_cast<unsigned>(dag.unsigned_value(size));
  unsigned at = 0;
  // A store that is as wide as a later load lets the processor pass its bytes straight on.
  for (; builder.context.packs_vectors && dag.is_constant(word) && at + chunk_bytes <= total;
       at += chunk_bytes) {
    const Recipe chunk =
        builder.context.literal(dag.unsigned_value(word), dag.unsigned_value(word));
    dag.store(dag.leaf(Kind::Bytes16, chunk), dag.offset(target, at), chunk_bytes);
  }
  for (; at < total; at += 8) {
    store_bytes(builder, word, dag.offset(target, at), std::min(8U, total - at),
                alignment_at(alignment, at));
  }
}

}  // namespace rootwalk::isel
