// Scheduling: from the selected DAG to a list of machine instructions.
//
// Any order that respects the edges would be correct, and a processor that executes out of order
// gains little from a clever one. So nodes go in the order of the source, which keeps live ranges
// as short as the program had them and keeps every use of a reference on its own side of a
// statepoint. Glued nodes go right before the node that they are glued to, and leaves go nowhere:
// the allocator makes a constant wherever it wants one. Only the increments of a loop's counters
// are put off.
#pragma once

#include <vector>

#include "isel/context.h"
#include "isel/dag/dag.h"

namespace rootwalk::isel {

// Appends the instructions to the machine function. If `order` is given, it gets their nodes.
void schedule(Context& context, Dag& dag, std::vector<NodeId>* order);

}  // namespace rootwalk::isel
