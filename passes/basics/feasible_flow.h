// The control flow that can really happen: a branch on a constant has only one successor.
//
// Front ends leave such branches behind, and a loop or a stale use that lies beyond one is no
// reason for a poll or a complaint.
#pragma once

#include <span>

#include "ir/graph.h"
#include "ir/module.h"

namespace rootwalk::passes {

std::span<const ir::BlockId> feasible_successors(const ir::Module& module,
                                                 const ir::Function& function, ir::BlockId block);

// Node i is BlockId{i}. No edge is listed twice.
ir::Graph feasible_graph(const ir::Module& module, const ir::Function& function);

}  // namespace rootwalk::passes
