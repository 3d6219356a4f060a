// Lane search: where did the reference in one lane of a vector come from?
//
// A vector may mix bases and derived pointers. Its bases can always be had by building a second
// vector beside it, but when only one lane is read it is far cheaper to follow that lane back to
// the scalar that was put there, and to take that scalar's base.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace rootwalk::steps {

struct LaneIndex {
  bool is_constant = true;
  // The lane; or else a number for the variable that holds it. Different variables may hold the
  // same lane.
  std::uint32_t number = 0;

  bool operator==(const LaneIndex&) const = default;
};

enum class LaneOperation : std::uint8_t {
  Scalar,   // No vector: the same reference, whichever lane is asked for.
  Opaque,   // A vector that can't be seen into: a load, a parameter, a phi.
  Insert,   // `first` with the scalar `second` in lane `index`.
  Shuffle,  // Lane i is lane mask[i] of `first` followed by `second`.
  Offset,   // `first`, a vector or a scalar, with an offset added to each lane.
};

// One for each reference or vector of references; `first` and `second` are other nodes.
struct LaneNode {
  LaneOperation operation = LaneOperation::Scalar;
  std::uint32_t width = 0;  // Its number of lanes.
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  LaneIndex index;
  std::span<const std::uint32_t> mask;
};

// A lane of a vector, or a scalar.
struct Lane {
  std::uint32_t node = 0;
  LaneIndex index;
  bool has_offset = false;  // The lane that was asked about is this one plus some offset.
};

// Follows a lane back as far as is certain: the result must be true whichever lanes the variables
// hold. The search must get past every Offset; a Shuffle, if the lane is a constant; and an Insert,
// if the two indices are equal or are both constants. It may give up after 64 such steps.
//
// `start` is a lane of a vector, with no offset yet. In the result, a scalar's `index` means
// nothing. The two operands of a Shuffle are equally wide, but it may itself be wider or narrower.
//
// If `trace` isn't null, the step may record each stop there, from `start` on, for the pictures.
Lane follow_lane(std::span<const LaneNode> nodes, Lane start, std::vector<Lane>* trace);

}  // namespace rootwalk::steps
