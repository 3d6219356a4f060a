// Puts the allocated function together: the scanned code, the stores, and the moves on the edges.
//
// The scan chose each block's registers by looking at just one way in. *Resolving* an edge is
// adding the moves that carry the registers at the end of one block over to those at the start of
// the next.
#pragma once

#include <span>

#include "ir/machine.h"
#include "regalloc/flow.h"
#include "regalloc/intervals.h"
#include "regalloc/moves.h"
#include "regalloc/scan/scanned.h"

namespace rootwalk::regalloc {

// Replaces the function's instructions. An edge that needs moves and leaves a fork gets a block of
// its own, added after all the others.
void resolve(machine::Function& function, const Flow& flow, const Intervals& intervals,
             const Scanned& scanned, std::span<const Sighting> stores, Mover& mover);

}  // namespace rootwalk::regalloc
