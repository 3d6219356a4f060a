// Giving each invoke a normal block and a landing pad of its own, without phis.
//
// An invoke ends its block, so its result and its relocates have to go at the top of the blocks
// that it leads to. That is right only if nothing else leads there, and if no phi wants them first.
#pragma once

#include "ir/function.h"

namespace rootwalk::passes {

void isolate_invokes(ir::Function& function);

}  // namespace rootwalk::passes
