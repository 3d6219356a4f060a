#include "isel/steps/slot_assignment.h"

#include <cstddef>
#include <map>
#include <vector>

namespace rootwalk::steps {

SlotAssignment assign_fresh_slots(const SlotProblem& problem) {
  SlotAssignment result;
  for (const std::uint32_t value : problem.needs) {
    result.choices.push_back({.slot = result.add_slot(problem.values[value].size)});
  }
  return result;
}

SlotAssignment assign_pooled_slots(const SlotProblem& problem, FindPreviousSlot find_previous) {
  SlotAssignment result;
  result.choices.resize(problem.needs.size());
  std::map<std::uint32_t, std::vector<std::uint32_t>> pool;  // The slots of each size.
  std::vector<std::uint32_t> taken_at;  // For each slot, the last statepoint to use it.

  for (std::uint32_t statepoint = 0; statepoint < problem.statepoint_count(); ++statepoint) {
    const std::uint32_t first = problem.first_need[statepoint];
    const std::uint32_t last = problem.first_need[statepoint + 1];

    // Values that are in a slot already reserve it before any other value can take it.
    for (std::uint32_t need = first; need < last; ++need) {
      const std::uint32_t slot =
          find_previous(problem, result.choices, problem.needs[need], previous_slot_depth);
      const bool is_found = slot < result.slot_sizes.size();
      if (!is_found || taken_at[slot] == statepoint) continue;
      taken_at[slot] = statepoint;
      result.choices[need] = {.slot = slot, .is_stored = false};
    }

    // The rest take the first free slot of their size, and the pool grows if there is none.
    std::map<std::uint32_t, std::size_t> tried;  // How far the search for each size has come.
    for (std::uint32_t need = first; need < last; ++need) {
      if (result.choices[need].slot != no_slot) continue;
      const std::uint32_t size = problem.values[problem.needs[need]].size;
      std::vector<std::uint32_t>& slots = pool[size];
      std::size_t& next = tried[size];
      while (next < slots.size() && taken_at[slots[next]] == statepoint) ++next;
      if (next == slots.size()) {
        slots.push_back(result.add_slot(size));
        taken_at.push_back(statepoint);
      }
      taken_at[slots[next]] = statepoint;
      result.choices[need] = {.slot = slots[next]};
    }
  }
  return result;
}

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
