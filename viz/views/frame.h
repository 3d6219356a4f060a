// The frame as a column of cells, which the `frame` and `stackmap` stages both show.
#pragma once

#include <cstdint>
#include <string>

#include <vector>

#include "viz/grid.h"
#include "viz/subject.h"

namespace rootwalk::viz {

struct FrameCell {
  std::string address;     // Of its lowest byte.
  std::uint32_t size = 8;  // 0 if it isn't known until run time.
  std::string kind;
  std::string purpose;
  std::vector<machine::SlotId> slots;  // Several, if they are never in use together.
  std::vector<ir::ValueId> values;     // All that it holds at one time or another.
};

// From high addresses to low, without gaps.
std::vector<FrameCell> frame_cells(const Subject& subject);

Cell box_of(const Subject& subject, const FrameCell& cell);

}  // namespace rootwalk::viz
