#include "isel/steps/slot_assignment.h"

#include <vector>

namespace rootwalk::steps {

SlotAssignment assign_home_slots(const SlotProblem& problem) {
  SlotAssignment result;
  std::vector<std::uint32_t> home_of_family(problem.values.size(), no_slot);
  for (const std::uint32_t value : problem.needs) {
    const SlotValue& info = problem.values[value];
    if (!info.may_have_home) {
      result.choices.push_back({.slot = result.add_slot(info.size)});
      continue;
    }
    // The collector keeps the home up to date, so the first store is the only one.
    std::uint32_t& home = home_of_family[info.family];
    const bool is_first = home == no_slot;
    if (is_first) home = result.add_slot(info.size);
    result.choices.push_back({.slot = home, .is_stored = is_first, .is_home = true});
  }
  return result;
}

}  // namespace rootwalk::steps
