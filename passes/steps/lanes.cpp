// Each vector operation says where one of its lanes came from, or can't tell. The search asks one
// operation after another. Stopping early is always safe: it only costs a vector of bases.
#include "passes/steps/lanes.h"

#include <optional>

namespace rootwalk::steps {
namespace {

// Without a limit, reading N lanes from the end of a chain of N operations would take N * N steps.
constexpr int longest_search = 64;

std::optional<Lane> step_back(std::span<const LaneNode> nodes, Lane lane) {
  const LaneNode& node = nodes[lane.node];
  switch (node.operation) {
    case LaneOperation::Scalar:
    case LaneOperation::Opaque: return std::nullopt;

    case LaneOperation::Insert:
      // The same constant, or the same variable: this is the lane that was written.
      if (lane.index == node.index) return Lane{node.second, {}, lane.has_offset};
      // Different constants: the write went elsewhere, and the lane is as it was before.
      if (lane.index.is_constant && node.index.is_constant) {
        return Lane{node.first, lane.index, lane.has_offset};
      }
      return std::nullopt;  // It depends on the run.

    case LaneOperation::Shuffle: {
      if (!lane.index.is_constant) return std::nullopt;
      const std::uint32_t chosen = node.mask[lane.index.number];
      const std::uint32_t width = nodes[node.first].width;
      return Lane{chosen < width ? node.first : node.second,
                  {.is_constant = true, .number = chosen % width},
                  lane.has_offset};
    }

    case LaneOperation::Offset:
      // Arithmetic changes where a lane points, but not into which object.
      return Lane{node.first, lane.index, true};
  }
  return std::nullopt;
}

}  // namespace

Lane follow_lane(std::span<const LaneNode> nodes, Lane start, std::vector<Lane>* trace) {
  Lane lane = start;
  for (int steps = 0;; ++steps) {
    if (trace != nullptr) trace->push_back(lane);
    const std::optional<Lane> earlier = step_back(nodes, lane);
    if (!earlier || steps == longest_search) return lane;
    lane = *earlier;
  }
}

}  // namespace rootwalk::steps
