// Three policies for giving slots to the values that statepoints record. The first two are in
// slot_pool.cpp.
//
// Any policy must give the needs of one statepoint different slots, each at least as large as its
// value, and may leave out a store only where the slot holds the value already.
#pragma once

#include "isel/steps/previous_slot.h"
#include "isel/steps/slot_problem.h"

namespace rootwalk::steps {

// A new slot and a store for every need.
SlotAssignment assign_fresh_slots(const SlotProblem& problem);

// LLVM's: one pool of slots, all free again at each statepoint. Values that are found in a slot
// keep it, and the rest take the first free slot of their size.
SlotAssignment assign_pooled_slots(const SlotProblem& problem, FindPreviousSlot find_previous);

// One slot for each family, stored once.
//
// - If a family `may_have_home`, all its needs have `is_home` and one slot, and just one of them
//   has `is_stored`. The home must keep its value between statepoints, so no other need may use it.
// - Any other need has `is_stored`, and not `is_home`. It may have a new slot to itself.
//
// There are no more slots than that takes.
SlotAssignment assign_home_slots(const SlotProblem& problem);

}  // namespace rootwalk::steps
