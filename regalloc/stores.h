// Where to store each value that is ever evicted.
//
// A value never changes, and the collector keeps a reference's slot up to date. So one store is
// enough, anywhere that comes before all the value's evictions: in their nearest common dominator,
// or higher still if that is in a loop that the definition is outside of.
#pragma once

#include <vector>

#include "ir/machine.h"
#include "regalloc/flow.h"
#include "regalloc/intervals.h"
#include "regalloc/scan/scanned.h"

namespace rootwalk::regalloc {

// Adds the evictions that happen on edges, and returns the stores in the order of the code.
std::vector<Sighting> place_stores(const machine::Function& function, const Flow& flow,
                                   const Intervals& intervals, Scanned& scanned);

}  // namespace rootwalk::regalloc
