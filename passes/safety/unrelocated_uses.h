// References that a statepoint has forgotten.
//
// These are the stale uses when only the statepoints count as safepoints. To `verify-safepoints`
// each is an error. Among the warnings, they are what a hand-written statepoint got wrong.
#pragma once

#include <vector>

#include "ir/diagnostic.h"
#include "ir/module.h"
#include "passes/safety/stale_uses.h"

namespace rootwalk::passes {

std::vector<StaleUse> find_unrelocated_uses(const ir::Module& module, const ir::Function& function);

// Adds a message at the use, and a note at the statepoint that says what to do.
void report_unrelocated_use(const ir::Module& module, const ir::Function& function,
                            const StaleUse& use, Severity severity, Diagnostics& diagnostics);

// Warns of the first such use of each reference.
void warn_of_unrelocated_uses(const ir::Module& module, const ir::Function& function,
                              Diagnostics& warnings);

}  // namespace rootwalk::passes
