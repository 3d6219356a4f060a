// Lists the locations of one statepoint's stack map record, as far as selection can know them.
//
// A record has the deopt values, then a (base, derived) pair for each root, then the stack cells.
// Slots have no offsets yet and values have no registers, so each location names a slot or one of
// the call's operands. The emitter fills in the rest.
#pragma once

#include <cstdint>

#include "ir/machine/function.h"
#include "isel/context.h"
#include "isel/statepoints/statepoint.h"

namespace rootwalk::isel {

// The machine call must have `leading_operands` of its own, followed by the parts of each recorded
// value that `is_call_operand`, in the statepoint's order.
void list_locations(Context& context, const Statepoint& statepoint, std::uint32_t leading_operands,
                    machine::Call& call);

}  // namespace rootwalk::isel
