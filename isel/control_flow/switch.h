// A switch becomes a binary search over its sorted cases. The search stops early at a run that is
// dense enough for a jump table, or short enough to try one case at a time.
#pragma once

#include "isel/context.h"
#include "isel/control_flow/blocks.h"

namespace rootwalk::isel {

// Ends the current block, whose terminator is a switch.
void lower_switch(Context& context, BlockWriter& blocks);

}  // namespace rootwalk::isel
