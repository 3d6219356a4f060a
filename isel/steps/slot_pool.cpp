// The two policies of slot_assignment.h that have no homes: a new slot each time, and LLVM's pool.
#include <cstddef>
#include <map>
#include <vector>

#include "isel/steps/slot_assignment.h"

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

}  // namespace rootwalk::steps
