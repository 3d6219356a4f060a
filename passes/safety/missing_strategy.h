// The warning about a function that the rewrite skips, and shouldn't.
//
// A function without a statepoint strategy may well handle references. It is at fault only if it
// uses one after a call that may really collect.
#pragma once

#include "passes/safety/inspection.h"

namespace rootwalk::passes {

void warn_of_missing_strategy(Inspection& inspection, ir::FunctionId function);

}  // namespace rootwalk::passes
