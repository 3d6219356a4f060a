// LLVM's search for the slot that a value is already in.
#pragma once

#include <cstdint>
#include <span>

#include "isel/steps/slot_problem.h"

namespace rootwalk::steps {

inline constexpr unsigned previous_slot_depth = 6;

// The slot that `value` is in, or no_slot if the search finds none.
//
//     a Relocate   is in the slot that was chosen for its `need`, if it has a need
//     a Bitcast    is wherever its input is
//     a Phi        is in a slot if all of its inputs are in that same one
//     any Other    is in none
//
// `choices` has one entry for each need, with no_slot at statepoints not yet reached.
//
// The search visits values at most `depth` deep. It takes a depth of 1 to see that a relocate is in
// a slot, and of 2 to see it of a phi of relocates. To go one step further is no fault.
std::uint32_t find_previous_slot(const SlotProblem& problem, std::span<const SlotChoice> choices,
                                 std::uint32_t value, unsigned depth);

using FindPreviousSlot = decltype(&find_previous_slot);

}  // namespace rootwalk::steps
