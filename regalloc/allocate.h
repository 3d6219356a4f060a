// Register allocation and frame layout: from virtual registers to real ones and stack offsets.
//
// The phases, in order:
//
//     intervals.h    where each value is live
//     scan.cpp       a register for each operand, in one walk over the blocks
//     resolve.cpp    the stores of evicted values, and the moves on edges
//     layout.cpp     an offset for each slot, the order of the blocks, and where the frame is built
//
// All that they know of x86-64 comes from its description in target/x64/: registers.h, frame.h, and
// the flags and clobbers in instructions.h.
#pragma once

#include "ir/machine.h"
#include "regalloc/account.h"

namespace rootwalk::regalloc {

// Gives every operand a register, adds moves and the blocks that edges need for theirs, lays out
// the frame, and orders the blocks. Virtual registers, block parameters and edge arguments stay as
// a record of what the moves must achieve. Adds the function's counts to `statistics`.
void allocate(machine::Function& function, Statistics& statistics, Account* account = nullptr);

}  // namespace rootwalk::regalloc
