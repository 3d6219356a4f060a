// Frame layout: gives each slot its offset, and says which registers the prologue saves.
// ir/machine/frame.h draws the result.
#pragma once

#include "ir/machine.h"
#include "regalloc/flow.h"
#include "regalloc/intervals.h"

namespace rootwalk::regalloc {

// `used` is every register that the code writes.
void lay_out_frame(machine::Function& function, const Flow& flow, const Intervals& intervals,
                   RegisterSet used);

}  // namespace rootwalk::regalloc
