// The order in which blocks are emitted.
//
// It is the allocator's order, which keeps each loop together, with the cold blocks moved to the
// end. A block of edge moves goes where it adds no jump to a loop.
#pragma once

#include "ir/machine.h"
#include "regalloc/flow.h"

namespace rootwalk::regalloc {

// `flow` is of the function as it was before blocks were added on its edges.
void lay_out_blocks(machine::Function& function, const Flow& flow);

}  // namespace rootwalk::regalloc
