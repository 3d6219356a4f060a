// A function as liveness and relocation see it: nothing but blocks, safepoints, and the places
// where each reference is defined and used.
//
// Blocks, safepoints, references and uses are each numbered from 0. Blocks come in reverse
// postorder, so block 0 is the entry, and an edge that doesn't lead to a higher number closes a
// loop. Safepoints and uses are numbered in the order in which they appear in those blocks. The
// entry reaches every block, and no edge leads back to it. A loop may have several ways in, and a
// switch may have several edges to one block.
//
// Two conventions leave the algorithms without special cases:
//   - A phi uses each input at the end of the block that the input comes from.
//   - An invoke can come back in two places, so it counts as two safepoints: one at the start of
//     its normal block and one at the start of its landing pad.
#pragma once

#include <cstdint>
#include <span>

namespace rootwalk::steps {

// A place in a block, known only as exactly as matters here: between which of its safepoints.
struct FlowPoint {
  std::uint32_t block = 0;
  // The block's safepoints with lower numbers come before this point, and the others after it.
  std::uint32_t next_safepoint = 0;

  bool operator==(const FlowPoint&) const = default;
};

struct FlowBlock {
  std::span<const std::uint32_t> predecessors;  // One entry for each edge.
  std::span<const std::uint32_t> successors;
  std::uint32_t first_safepoint = 0;  // It holds the safepoints [first_safepoint, end_safepoint)
  std::uint32_t end_safepoint = 0;
  std::uint32_t first_use = 0;  // and the uses [first_use, end_use).
  std::uint32_t end_use = 0;
};

struct FlowSafepoint {
  bool is_on_unwind_edge = false;
};

// An SSA value: it has one definition, and every path to a use passes through that.
struct FlowReference {
  FlowPoint definition;
  std::span<const std::uint32_t> uses;
};

struct FlowUse {
  std::uint32_t reference = 0;
  FlowPoint point;
};

struct Flow {
  std::span<const FlowBlock> blocks;
  std::span<const FlowSafepoint> safepoints;
  std::span<const FlowReference> references;
  std::span<const FlowUse> uses;
};

}  // namespace rootwalk::steps
