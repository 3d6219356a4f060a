// LLVM's search for the slot that a value is already in.
#pragma once

#include <cstdint>
#include <span>

#include "isel/steps/slot_problem.h"

namespace rootwalk::steps {

inline constexpr unsigned previous_slot_depth = 6;

// Looks through a relocate, a bitcast, or a phi whose inputs agree, visiting values at most `depth`
// deep. `choices` has one entry for each need, with no_slot at statepoints not yet reached. Returns
// no_slot if it finds none.
std::uint32_t find_previous_slot(const SlotProblem& problem, std::span<const SlotChoice> choices,
                                 std::uint32_t value, unsigned depth);

using FindPreviousSlot = decltype(&find_previous_slot);

}  // namespace rootwalk::steps
