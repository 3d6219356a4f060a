// Finds the values that are used after a statepoint has made them stale.
//
// The rewrite leaves no such use, but hand-written IR may: it is legal to compare two stale
// pointers, for one. Such a value must keep its old bits while its relocation gets new ones, so the
// two can't share a register or a slot. Which uses are mistakes is for passes/safety/ to say.
//
// A value is stale exactly where it is used outside the epoch of its definition (ir/epochs.h).
#pragma once

#include <span>
#include <vector>

#include "isel/context.h"
#include "isel/statepoints/statepoint.h"

namespace rootwalk::isel {

// Gives a pointer, or a vector of them, once for each such use.
std::vector<ValueId> find_stale_values(const Context& context,
                                       std::span<const Statepoint> statepoints);

}  // namespace rootwalk::isel
