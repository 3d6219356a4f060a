// Where the frame is built.
//
// Many functions begin with a test and return at once if it succeeds. Such a path needs no frame,
// so the prologue is put off until the other paths leave it: this is called *shrink-wrapping*.
#pragma once

#include "ir/machine.h"

namespace rootwalk::regalloc {

// Takes an allocated function with its blocks laid out. Adds Prologue instructions, and marks the
// blocks that are entered with no frame.
void place_prologues(machine::Function& function);

}  // namespace rootwalk::regalloc
