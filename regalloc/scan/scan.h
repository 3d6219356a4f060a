// The allocator proper: one walk along the line of blocks, keeping track of what each register
// holds.
//
// A live value is in one register, or else in its slot. When registers run short, the value whose
// next use is farthest away is *evicted*, and it is reloaded, into whatever is free then, when it
// is next needed. So a live range is split wherever that helps, with no plan made beforehand. A
// block starts from the registers of a block before it; where two ways in disagree, moves on the
// edge settle it afterwards (regalloc/resolve.h).
//
// An eviction emits no store. It is only noted, and once all are known, each value is stored just
// once (regalloc/stores.h). A reference with a home needs nothing more than this: a statepoint
// evicts it, the collector updates the slot, and the next use reloads it.
#pragma once

#include "regalloc/scan/state.h"

namespace rootwalk::regalloc {

// Fills in `scan.result`.
void scan_function(ScanState scan);

}  // namespace rootwalk::regalloc
