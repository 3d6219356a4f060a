// One cell of the frame with what it holds, which the `frame` and `stackmap` stages both show.
#pragma once

#include "viz/accounts/frame_cells.h"
#include "viz/render/grid.h"

namespace rootwalk::viz {

// Its values, or else its kind.
Text contents_of(const ShownFunction& shown, const FrameCell& cell);
Cell box_of(const ShownFunction& shown, const FrameCell& cell);

}  // namespace rootwalk::viz
