// Selection proper: covers the DAG with x86-64 instructions.
//
// Nodes are visited from the last to the first, so a node is matched before its inputs. Each match
// takes the largest pattern that fits (an address with its additions and scaling, an immediate, a
// load, a compare with its branch), and marks as needed only the inputs that are left outside.
#pragma once

#include "isel/context.h"
#include "isel/dag/dag.h"

namespace rootwalk::isel {

// Counts the value edges into each node from the nodes that are live.
void count_uses(Dag& dag);

// Gives each needed node its `instruction` and `operands`.
void match_instructions(Context& context, Dag& dag);

}  // namespace rootwalk::isel
