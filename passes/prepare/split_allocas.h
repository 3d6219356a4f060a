// Splitting a local struct or array into an alloca for each member, so that those can be promoted.
//
// This is possible when every address made from the alloca is a constant distance into it, and is
// used only to load or store one member. It is done only for types that hold references, where it
// lets a member hold a derived pointer.
#pragma once

#include "ir/module.h"

namespace rootwalk::passes {

void split_allocas(ir::Module& module, ir::Function& function);

}  // namespace rootwalk::passes
