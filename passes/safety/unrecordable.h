// References that no stack map record can describe, in code that is otherwise fine.
//
// A variadic function keeps the arguments of `...` in its frame, and only its caller knows which of
// them are references. So if it collects before it has read them, the collector can't update them.
// And a patchpoint's record is no statepoint's, so nothing is relocated if its target collects.
#pragma once

#include "ir/module.h"

namespace rootwalk::passes {

// Throws if the module could do either. It must have all its polls and statepoints already.
void refuse_unrecordable_references(const ir::Module& module);

}  // namespace rootwalk::passes
