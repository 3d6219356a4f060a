// The first part of the `calls` stage: where each call may go, and the path from there to a
// collection.
#pragma once

#include <span>

#include "viz/accounts/calls_in_focus.h"
#include "viz/render/drawing.h"
#include "viz/render/listing.h"

namespace rootwalk::viz {

void draw_call_graph(const ShownFunction& shown, const CallsInFocus& calls,
                     std::span<const passes::CallSite* const> sites, Drawing& drawing);
void list_call_graph(const ShownFunction& shown, const CallsInFocus& calls, Listing& listing);

}  // namespace rootwalk::viz
