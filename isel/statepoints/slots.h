// Gives a slot to each recorded value that is neither fixed nor in a register.
//
// The choice itself belongs to a policy (isel/steps/slot_assignment.h), which knows nothing of the
// IR. This file poses the problem in the policy's terms, checks the answer, and carries it out.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "isel/context.h"
#include "isel/statepoints/families.h"
#include "isel/statepoints/statepoint.h"
#include "isel/steps/slot_problem.h"

namespace rootwalk::isel {

class SlotPlanner {
 public:
  SlotPlanner(Context& context, Families& families) : context_(context), families_(families) {}

  // Sets `slot` and `is_stored`, and changes the placement from Slot to Home where there is one.
  void plan(std::span<const Statepoint> statepoints);

 private:
  steps::SlotProblem pose_problem();
  steps::SlotAssignment solve(const steps::SlotProblem& problem, SlotPolicy policy) const;
  void keep_pool_safe(steps::SlotAssignment& assignment) const;
  void adopt(const steps::SlotAssignment& assignment);
  SlotId add_frame_slot(const Statepoint& statepoint, const RecordedValue& value, bool is_home,
                        std::uint32_t size);

  Context& context_;
  Families& families_;
  std::span<const Statepoint> statepoints_;
  std::vector<std::uint32_t> needs_;  // See SlotProblem for these two.
  std::vector<std::uint32_t> first_need_;
};

}  // namespace rootwalk::isel
