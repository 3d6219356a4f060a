// Operations on one chunk of a packed vector, in terms of what SSE2 has.
//
// SSE2 is full of gaps. It adds lanes of any size, but multiplies only those of 2 bytes, compares
// only signed numbers, and can't shift single bytes. Each function here fills one gap with a few
// instructions. An unsigned `a > b`, for one, is a signed comparison with both top bits flipped.
//
// A *mask* is what a comparison gives: a chunk whose lanes are all ones or all zeros.
#pragma once

#include <cstdint>
#include <span>

#include "ir/opcode.h"
#include "target/x64/select_parts.h"

namespace rootwalk::x64 {

// Where a lane of a shuffle comes from. With no chunk, the lane may be anything.
struct LaneSource {
  isel::NodeId chunk;
  unsigned index = 0;
};

// Adds nodes that compute with lanes of `size` bytes.
struct Lanes {
  using NodeId = isel::NodeId;

  isel::Builder& builder;
  unsigned size;

  Lanes of_size(unsigned other) const { return {builder, other}; }
  bool has(machine::Opcode opcode) const { return !info(opcode).mnemonics.for_size(size).empty(); }

  // One instruction. `b` may be absent.
  NodeId apply(machine::Opcode opcode, NodeId a, NodeId b = {}, int immediate = no_immediate) const;

  // The constant that has this number in every lane.
  NodeId splat(std::uint64_t number) const;
  NodeId top_bits() const { return splat(std::uint64_t{1} << (8 * size - 1)); }

  NodeId multiply(NodeId a, NodeId b) const;
  // `opcode` is one of the three packed shifts.
  NodeId shift(machine::Opcode opcode, NodeId a, unsigned count) const;
  NodeId compare(ir::Predicate predicate, NodeId a, NodeId b) const;
  NodeId is_negative(NodeId a) const { return compare(ir::Predicate::Slt, a, splat(0)); }
  NodeId select(NodeId mask, NodeId if_true, NodeId if_false) const;
  // The low half of each lane of `a`, and then of `b`. Masks need less work.
  NodeId truncate(NodeId a, NodeId b, bool are_masks) const;
  // The chunk with these lanes. Absent if they are too small and too scattered to be worth it.
  NodeId shuffle(std::span<const LaneSource> sources) const;
};

// A scalar's bits in the low end of an SSE register.
isel::NodeId in_sse_register(isel::Builder& builder, isel::NodeId node);
// Scalars of `size` bytes, side by side.
isel::NodeId join_lanes(isel::Builder& builder, std::span<const isel::NodeId> lanes, unsigned size);
// With fewer `bytes` than a chunk has, these take it in pieces, and touch nothing beyond them.
isel::NodeId load_chunk(isel::Builder& builder, isel::NodeId address, unsigned bytes);
void store_chunk(isel::Builder& builder, isel::NodeId chunk, isel::NodeId address, unsigned bytes);

// The immediate of a shuffle that chooses these 4-byte lanes.
constexpr int choosing(unsigned a, unsigned b, unsigned c, unsigned d) {
  return static_cast<int>(a | b << 2 | c << 4 | d << 6);
}

}  // namespace rootwalk::x64
