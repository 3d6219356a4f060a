// Copies the body of @gc.safepoint_poll into a function.
#pragma once

#include "ir/module.h"

namespace rootwalk::passes {

// `before` gives, for each block that gets a copy, the instruction that the copy precedes. The
// poll takes no arguments, and returns no value but does return.
void inline_polls(ir::Function& function, const ir::Function& poll,
                  const Table<ir::BlockId, ir::ValueId>& before);

}  // namespace rootwalk::passes
