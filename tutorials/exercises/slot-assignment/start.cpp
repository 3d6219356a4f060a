// slot-assignment (chapter 10). Write the `home` policy: a value and all its relocations share one
// slot, which is stored to once. Read include/isel/steps/slot_problem.h and slot_assignment.h
// first.
//
// What is here is the `fresh` policy, which is safe and wasteful. The grader counts slots and
// stores. Mark each choice of a home with `is_home`, and leave a value without `may_have_home` as
// it is.
#include "isel/steps/slot_assignment.h"

namespace rootwalk::steps {

SlotAssignment assign_home_slots(const SlotProblem& problem) {
  SlotAssignment result;
  for (const std::uint32_t value : problem.needs) {
    result.choices.push_back({.slot = result.add_slot(problem.values[value].size)});
  }
  return result;
}

}  // namespace rootwalk::steps
