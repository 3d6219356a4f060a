// The second part of the `calls` stage: the objects that each pointer may point to, and what those
// may hold.
#pragma once

#include <span>

#include "viz/accounts/calls_in_focus.h"
#include "viz/render/drawing.h"
#include "viz/render/listing.h"

namespace rootwalk::viz {

void draw_points_to(const ShownFunction& shown, const CallsInFocus& calls,
                    std::span<const ir::ValueId> pointers, Drawing& drawing);
void list_points_to(const ShownFunction& shown, const CallsInFocus& calls, Listing& listing);

}  // namespace rootwalk::viz
