// The rules that tie a function's blocks together: phis match the edges, only unwinding reaches a
// landing pad, and a definition dominates its uses.
#pragma once

#include "ir/module.h"

namespace rootwalk::ir {

// Every block must already be known to end in a terminator, and every id to be in range.
void check_control_flow(const Module& module, const Function& function);

}  // namespace rootwalk::ir
