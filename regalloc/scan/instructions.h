// Gives registers to the operands of an instruction that is not a call. Its sources are brought
// into registers, those that it reads for the last time are let go, and its result may then have
// theirs.
#pragma once

#include "regalloc/scan/state.h"

namespace rootwalk::regalloc {

// Appends the instruction to the scanned code, after any moves that it needs.
void allocate_instruction(ScanState& scan, const machine::Instruction& instruction);

}  // namespace rootwalk::regalloc
