// The warnings about interior pointers that will be taken for the start of an object.
//
// That happens to one that reaches a sink (sinks.h), and to one that a hand-written statepoint
// records as a base.
#pragma once

#include "ir/diagnostic.h"
#include "ir/module.h"
#include "passes/basics/leaf_calls.h"
#include "passes/safety/inspection.h"

namespace rootwalk::passes {

// A quick test before any inspection, which takes every safepoint to collect.
bool may_leak_interior_pointer(const ir::Module& module, const LeafCalls& leaves,
                               const ir::Function& function);

void warn_of_leaked_interior_pointers(Inspection& inspection, ir::FunctionId function);

void warn_of_interior_bases(const ir::Module& module, const ir::Function& function,
                            Diagnostics& warnings);

}  // namespace rootwalk::passes
