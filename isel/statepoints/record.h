// Turns the plan for one statepoint into the description of its stack map record.
#pragma once

#include <cstdint>

#include "ir/machine/function.h"
#include "isel/context.h"
#include "isel/statepoints/plan.h"

namespace rootwalk::isel {

// Whether a placed value's parts are operands of the machine call. They come after all its other
// operands, in the plan's order.
inline bool is_call_operand(const Placed& value) {
  return value.placement == Placement::Home || value.placement == Placement::Register;
}

// Fills in the record of a machine call that has `leading_operands` before the recorded ones.
void describe_record(Context& context, const StatepointPlan& plan, ValueId call,
                     std::uint32_t leading_operands, machine::Call& result);

}  // namespace rootwalk::isel
