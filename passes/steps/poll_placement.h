// The step that decides which loops must poll.
//
// A collection can start only when every thread is at a safepoint, so no thread may run for long
// without passing one. Calls are safepoints, and every function polls when it is entered. That
// leaves loops: each way round needs a poll, unless something else already bounds the wait.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace rootwalk::steps {

// Blocks are numbered from the entry, 0, so that a loop's blocks are consecutive and its *header*
// is the first. An edge leads to a higher number unless it is a *back edge*, from a *latch* to the
// header of its loop. Every cycle has a back edge.
struct PollBlock {
  std::span<const std::uint32_t> successors;  // Each is listed once.
  std::uint32_t dominator = 0;    // The nearest other block on every path to this one, or 0.
  bool has_safepoint = false;     // It holds a call that is not a leaf.
  bool heads_short_loop = false;  // It is a header, and its loop's trip count fits 32 bits.
};

enum class BackEdgeVerdict : std::uint8_t {
  Poll,
  ShortLoop,   // Takes precedence over AlwaysCalls.
  AlwaysCalls  // A block of the loop that has a safepoint dominates the latch, or is the latch.
};

struct BackEdge {
  std::uint32_t latch = 0;
  std::uint32_t header = 0;
  BackEdgeVerdict verdict = BackEdgeVerdict::Poll;
  std::uint32_t calling_block = 0;  // For AlwaysCalls: the one nearest to the latch.

  bool operator==(const BackEdge&) const = default;
};

// Every back edge with its verdict, by latch and then in the order of the latch's successors.
//
// The entry reaches every block, and is no header. Beware of a loop with several ways in: its
// header need not dominate its latch.
std::vector<BackEdge> place_polls(std::span<const PollBlock> blocks);

using PlacePolls = decltype(&place_polls);

}  // namespace rootwalk::steps
