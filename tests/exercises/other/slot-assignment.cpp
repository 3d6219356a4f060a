// Numbers the homes first, from the last need backward, and rounds sizes up to whole words. Needs
// without a home take turns in a pool.
#include <map>

#include "isel/steps/slot_assignment.h"

namespace rootwalk::steps {

SlotAssignment assign_home_slots(const SlotProblem& problem) {
  SlotAssignment result;
  result.choices.resize(problem.needs.size());
  const auto size_of = [](const SlotValue& value) { return (value.size + 7) / 8 * 8; };
  std::map<std::uint32_t, std::uint32_t> homes;
  for (std::size_t need = problem.needs.size(); need-- > 0;) {
    const SlotValue& value = problem.values[problem.needs[need]];
    if (!value.may_have_home) continue;
    const bool is_new = !homes.contains(value.family);
    if (is_new) homes[value.family] = result.add_slot(size_of(value));
    result.choices[need] = {homes[value.family], is_new, true};
  }

  std::map<std::uint32_t, std::vector<std::uint32_t>> pool;
  for (std::uint32_t statepoint = 0; statepoint < problem.statepoint_count(); ++statepoint) {
    std::map<std::uint32_t, std::size_t> used;
    for (auto need = problem.first_need[statepoint]; need < problem.first_need[statepoint + 1];
         ++need) {
      const SlotValue& value = problem.values[problem.needs[need]];
      if (value.may_have_home) continue;
      const std::uint32_t size = size_of(value);
      if (used[size] == pool[size].size()) pool[size].push_back(result.add_slot(size));
      result.choices[need].slot = pool[size][used[size]++];
    }
  }
  return result;
}

}  // namespace rootwalk::steps
