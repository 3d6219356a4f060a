// The pass `verify-safepoints`: checks that no reference is used after a statepoint that may have
// moved its object. Only statepoints count here, so the pass belongs after the rewrite.
#pragma once

#include "ir/module.h"

namespace rootwalk::passes {

// Throws one Error that lists every unrelocated use, each with a note at its statepoint.
void verify_safepoints(const ir::Module& module);

}  // namespace rootwalk::passes
