// Decides what the registers hold when a block begins. Any choice is correct, since moves on the
// edges can bring it about. A good one needs few moves, and keeps them out of loops.
#pragma once

#include "regalloc/scan/state.h"

namespace rootwalk::regalloc {

// Sets the registers for the cursor's block, parameters included. Appends no code.
void enter_block(ScanState& scan);

}  // namespace rootwalk::regalloc
