#include "driver/learn/course/coaches.h"

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>

namespace rootwalk::driver::learn {
namespace {

using Mistake = std::optional<std::string>;

// A step is a plain function, so a wrapper has nowhere else to keep what it wraps.
struct Pupil {
  pipeline::Steps steps;
  Remark remark;
} pupil;

Mistake find_mistake(const steps::Flow& flow, const steps::Relocations& answer) {
  std::set<std::pair<std::uint32_t, std::uint32_t>> supplied;
  for (const steps::MergeInput& input : answer.merge_inputs) {
    supplied.emplace(input.merge, input.predecessor);
  }
  for (std::uint32_t merge = 0; merge < answer.merges.size(); ++merge) {
    const auto [block, reference] = answer.merges[merge];
    if (block >= flow.blocks.size()) continue;  // The pass itself says so clearly.
    for (const std::uint32_t predecessor : flow.blocks[block].predecessors) {
      if (supplied.contains({merge, predecessor})) continue;
      return fmt::format(
          "merges[{}], of reference {} in block {}, has no MergeInput from block {}{}. A merge "
          "needs one from each predecessor of its block.",
          merge, reference, block, predecessor, predecessor >= block ? ", a loop's latch" : "");
    }
  }
  return std::nullopt;
}

Mistake find_mistake(const steps::SlotProblem& problem, const steps::SlotAssignment& answer) {
  if (answer.choices.size() != problem.needs.size()) {
    return fmt::format("`choices` has {} entries, and must have one for each need, which makes {}.",
                       answer.choices.size(), problem.needs.size());
  }
  for (std::size_t need = 0; need < problem.needs.size(); ++need) {
    const steps::SlotChoice& choice = answer.choices[need];
    const steps::SlotValue& value = problem.values[problem.needs[need]];
    if (choice.slot >= answer.slot_sizes.size()) {
      return fmt::format("choices[{}] names a slot that `add_slot` never made.", need);
    }
    if (answer.slot_sizes[choice.slot] < value.size) {
      return fmt::format("choices[{}] puts a value of {} bytes in a slot of {}.", need, value.size,
                         answer.slot_sizes[choice.slot]);
    }
    if (choice.is_home && !value.may_have_home) {
      return fmt::format(
          "choices[{}] gives a home to a value without `may_have_home`. Such a value needs a new "
          "slot and a store each time.",
          need);
    }
    if (!choice.is_stored && !choice.is_home) {
      return fmt::format(
          "choices[{}] leaves out the store, but doesn't have `is_home`. Only a home is kept up to "
          "date on every path, so mark each choice of one.",
          need);
    }
  }
  return std::nullopt;
}

void plan_relocations_coached(const steps::Flow& flow, const steps::LiveSets& live,
                              steps::Relocations& answer) {
  pupil.steps.rewriting.plan_relocations(flow, live, answer);
  if (const Mistake mistake = find_mistake(flow, answer)) pupil.remark(*mistake);
}

steps::SlotAssignment assign_home_slots_coached(const steps::SlotProblem& problem) {
  steps::SlotAssignment answer = pupil.steps.selection.assign_home_slots(problem);
  if (const Mistake mistake = find_mistake(problem, answer)) pupil.remark(*mistake);
  return answer;
}

}  // namespace

void coach_relocation(pipeline::Steps& yours, Remark remark) {
  pupil = {yours, std::move(remark)};
  yours.rewriting.plan_relocations = plan_relocations_coached;
}

void coach_slot_assignment(pipeline::Steps& yours, Remark remark) {
  pupil = {yours, std::move(remark)};
  yours.selection.assign_home_slots = assign_home_slots_coached;
}

}  // namespace rootwalk::driver::learn
