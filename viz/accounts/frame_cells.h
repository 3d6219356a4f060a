// The frame as a column of cells: its slots, and all that lies between them. The picture in
// ir/machine/frame.h shows the order.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "viz/accounts/shown_function.h"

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
std::vector<FrameCell> frame_cells(const ShownFunction& shown);

}  // namespace rootwalk::viz
