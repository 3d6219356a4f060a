// The pass `infer-leaves`: the cheapest statepoint is the one that isn't needed.
//
// A call from which no collection can be reached is marked "gc-leaf-function", and the rewrite
// then leaves it alone.
#pragma once

#include <cstdint>

#include "ir/module.h"
#include "passes/calls/call_graph.h"

namespace rootwalk::passes {

// Returns the number of statepoints saved. passes/calls_account.h has the reasons.
std::uint32_t infer_leaves(ir::Module& module, const CallGraphOptions& options = {});

}  // namespace rootwalk::passes
