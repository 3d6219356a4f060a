// What a call's attributes and bundles become when it is made a statepoint.
//
// Some attributes turn into the statepoint's id, patch bytes and flags. Those that say how to pass
// the arguments stay, and must all be written on the statepoint itself.
#pragma once

#include "ir/module.h"

namespace rootwalk::passes {

ir::Call as_statepoint(ir::Module& module, const ir::Function& function, ir::ValueId call);

}  // namespace rootwalk::passes
