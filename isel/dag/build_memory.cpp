// Loads, stores, stack allocation, and the memory intrinsics.

#include <array>
#include <bit>

#include "isel/dag/builder.h"

namespace rootwalk::isel {
namespace {

// Up to this many bytes are copied or set without calling the C library.
constexpr std::uint64_t most_inline_bytes = 96;

Kind kind_of_size(unsigned bytes) { return bytes == 16 ? Kind::Bytes16 : integer_kind(8 * bytes); }

}  // namespace

NodeId DagBuilder::machine_effect(machine::Opcode opcode, Kind kind,
                                  std::span<const Input> inputs) {
  return dag_.effect({.op = Op::Machine, .kind = kind, .instruction = {.opcode = opcode}}, inputs);
}

// An i24 is three bytes and no more, so it is read and written as two and one.
NodeId DagBuilder::load_bytes(Kind kind, NodeId address, unsigned size, bool is_volatile) {
  const unsigned first = std::bit_floor(size);
  const NodeId low = dag_.load(kind, address, first, is_volatile);
  if (first == size) return low;
  const NodeId rest = load_bytes(kind, offset(address, first), size - first, is_volatile);
  return dag_.binary(Op::Or, low, dag_.binary(Op::Shl, rest, 8ULL * first));
}

void DagBuilder::store_bytes(NodeId value, NodeId address, unsigned size) {
  const unsigned first = std::bit_floor(size);
  dag_.store(value, address, first);
  if (first == size) return;
  const NodeId rest = dag_.binary(Op::LShr, value, 8ULL * first);
  store_bytes(rest, offset(address, first), size - first);
}

DagBuilder::Parts DagBuilder::load(const Shape& shape, NodeId address, bool is_volatile) {
  const std::uint32_t first = parts_.size();
  if (shape.is_bit_packed) {
    Words words;
    for (std::uint32_t at = shape.parts.front().bit_offset / 8; at < shape.store_size; at += 8) {
      words.push_back(load_bytes(Kind::I64, offset(address, at),
                                 std::min(8U, shape.store_size - at), is_volatile));
    }
    push_from_words(words, shape.parts);
    return parts_.since(first);
  }
  for (const Part& piece : shape.parts) {
    const NodeId bytes = load_bytes(piece.kind, offset(address, piece.bit_offset / 8),
                                    (piece.bits + 7) / 8, is_volatile);
    parts_.push(piece.bits % 8 == 0 ? bytes : math_.wrap({bytes, {}, piece.bits}).low);
  }
  return parts_.since(first);
}

void DagBuilder::store(const Shape& shape, Parts parts, NodeId address) {
  if (shape.is_bit_packed) {
    std::uint32_t at = shape.parts.front().bit_offset / 8;
    for (const NodeId word : to_words(parts, shape.parts)) {
      store_bytes(word, offset(address, at), std::min(8U, shape.store_size - at));
      at += 8;
    }
    return;
  }
  for (std::uint32_t index = 0; index < parts.count; ++index) {
    const Part& piece = shape.parts[index];
    store_bytes(part(parts, index), offset(address, piece.bit_offset / 8), (piece.bits + 7) / 8);
  }
}

void DagBuilder::build_store() {
  if (const NodeId packed = packed_form(operand(0)))
    return dag_.store(packed, node_of(operand(1)), 16);
  const Parts parts = parts_of(operand(0));
  store(context_.shape_of(operand(0)), parts, node_of(operand(1)));
  // x86 orders every store as a release. Only a later load could overtake one.
  if (context_[current_].ordering == ir::Ordering::SequentiallyConsistent) {
    machine_effect(machine::Opcode::Fence);
  }
}

DagBuilder::Parts DagBuilder::grow_stack() {
  const ir::Value& alloca = context_[current_];
  const std::uint64_t alignment = std::max<std::uint64_t>(16, 1ULL << alloca.log2_alignment);
  const auto round_up = [&](NodeId value, std::uint64_t multiple) {
    return dag_.binary(Op::And, offset(value, multiple - 1), -multiple);
  };
  const NodeId count = math_.resize(lane(operand(0), 0), 64).low;
  const NodeId bytes = dag_.binary(Op::Mul, count, context_.module.types[alloca.element_type].size);
  const NodeId taken = round_up(offset(bytes, alignment - 16), 16);
  const NodeId room =
      machine_effect(machine::Opcode::GrowStack, Kind::I64, std::array{Input{taken}});
  return single(alignment > 16 ? round_up(room, alignment) : room);
}

void DagBuilder::copy_memory(NodeId target, NodeId source, NodeId size, bool may_overlap) {
  if (!dag_.is_constant(size) || dag_.unsigned_value(size) > most_inline_bytes) {
    call_library(may_overlap ? "memmove" : "memcpy", ir::types::void_type,
                 {{target, {}, 64}, {source, {}, 64}, {size, {}, 64}});
    return;
  }
  // Everything is read before anything is written, which is all that `memmove` asks.
  const auto total = static_cast<unsigned>(dag_.unsigned_value(size));
  std::vector<NodeId> chunks;
  for (unsigned at = 0; at < total; at += dag_[chunks.back()].size) {
    const unsigned bytes = std::bit_floor(std::min(16U, total - at));
    chunks.push_back(dag_.load(kind_of_size(bytes), offset(source, at), bytes));
  }
  unsigned at = 0;
  for (const NodeId chunk : chunks) {
    dag_.store(chunk, offset(target, at), dag_[chunk].size);
    at += dag_[chunk].size;
  }
}

void DagBuilder::set_memory(NodeId target, NodeId byte, NodeId size) {
  if (!dag_.is_constant(size) || dag_.unsigned_value(size) > most_inline_bytes) {
    call_library("memset", ir::types::void_type,
                 {{target, {}, 64}, {byte, {}, 32}, {size, {}, 64}});
    return;
  }
  const NodeId word = dag_.binary(Op::Mul, math_.convert(byte, Kind::I64), 0x0101010101010101ULL);
  const auto total = static_cast<unsigned>(dag_.unsigned_value(size));
  for (unsigned at = 0; at < total; at += 8)
    store_bytes(word, offset(target, at), std::min(8U, total - at));
}

}  // namespace rootwalk::isel
