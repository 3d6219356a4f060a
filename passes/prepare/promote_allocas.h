// Turning allocas into SSA values, as a front end that doesn't optimize needs for all its locals.
//
// This is more than a speed-up. A local may hold a pointer into the middle of an object, and only
// as an SSA value can that be traced to its base.
#pragma once

#include <vector>

#include "ir/module.h"

namespace rootwalk::passes {

// Promotes each alloca that is only loaded and stored, as a whole or member by member, and returns
// them. Every block must be reachable.
std::vector<ir::ValueId> promote_allocas(ir::Module& module, ir::Function& function);

}  // namespace rootwalk::passes
