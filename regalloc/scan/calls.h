// Gives registers to a call, where arguments go to fixed registers and only the callee-saved
// registers survive. A return is a call with nothing to survive it.
//
// This is all that the allocator knows of statepoints. What one records is an operand whose role
// says where it must be: in its slot, in a callee-saved register or its slot, or anywhere.
#pragma once

#include "regalloc/scan/state.h"

namespace rootwalk::regalloc {

// Appends the call to the scanned code, after the moves that it needs.
void allocate_call(ScanState& scan, const machine::Instruction& call);

}  // namespace rootwalk::regalloc
