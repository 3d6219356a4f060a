// Ends an IR block as its terminator says, for both selectors.
//
// The selector has appended whatever computes: a conditional branch, a return, a tail call, an
// invoke's call. What is left is the edges, and the jumps, switches and landing pads on them.
#pragma once

#include "isel/context.h"
#include "isel/control_flow/blocks.h"

namespace rootwalk::isel {

void end_block(Context& context, BlockWriter& blocks);

}  // namespace rootwalk::isel
