#include "isel/statepoints/slots.h"

#include <utility>
#include <vector>

namespace rootwalk::isel {
namespace {

using steps::SlotAssignment;
using steps::SlotChoice;
using steps::SlotProblem;

// A learner's policy may answer anything. What would only miscompile the program is left for the
// root checker to find, but what would break the compiler is refused.
bool is_well_formed(const SlotProblem& problem, const SlotAssignment& assignment) {
  if (assignment.choices.size() != problem.needs.size()) return false;
  for (std::size_t need = 0; need < problem.needs.size(); ++need) {
    const SlotChoice& choice = assignment.choices[need];
    const steps::SlotValue& value = problem.values[problem.needs[need]];
    if (choice.slot >= assignment.slot_sizes.size()) return false;
    if (assignment.slot_sizes[choice.slot] < value.size) return false;
    if (choice.is_home && !value.may_have_home) return false;
  }
  return true;
}

// The slots that stay keep their order.
void drop_unused_slots(SlotAssignment& assignment) {
  const std::vector<std::uint32_t> sizes = std::exchange(assignment.slot_sizes, {});
  std::vector<bool> is_used(sizes.size());
  for (const SlotChoice& choice : assignment.choices) is_used[choice.slot] = true;
  std::vector<std::uint32_t> renumbered(sizes.size());
  for (std::size_t slot = 0; slot < sizes.size(); ++slot) {
    if (is_used[slot]) renumbered[slot] = assignment.add_slot(sizes[slot]);
  }
  for (SlotChoice& choice : assignment.choices) choice.slot = renumbered[choice.slot];
}

StoreReason reason_for(const SlotChoice& choice, SlotPolicy policy) {
  if (choice.is_home) {
    return choice.is_stored ? StoreReason::FirstVisitHome : StoreReason::AlreadyHome;
  }
  if (!choice.is_stored) return StoreReason::FoundPreviousSlot;
  return policy == SlotPolicy::Llvm ? StoreReason::NoPreviousSlot : StoreReason::NewSlot;
}

SlotsAccount describe(std::span<const Statepoint> statepoints, const SlotAssignment& assignment,
                      SlotPolicy policy) {
  SlotsAccount account{.slot_sizes = assignment.slot_sizes};
  for (const Statepoint& statepoint : statepoints) {
    SlotsAccount::Statepoint described{statepoint.call};
    for (const RecordedValue& value : statepoint.values) {
      PlacedValue placed{value.value, value.is_root, value.placement};
      if (value.placement == Placement::Slot) {
        const SlotChoice& choice = assignment.choices[value.need];
        if (choice.is_home) placed.placement = Placement::Home;
        placed.reason = reason_for(choice, policy);
        placed.slot = choice.slot;
      }
      described.values.push_back(placed);
    }
    account.statepoints.push_back(std::move(described));
  }
  return account;
}

}  // namespace

void SlotPlanner::plan(std::span<const Statepoint> statepoints) {
  statepoints_ = statepoints;
  const SlotProblem problem = pose_problem();
  // The pictures compare the policies, so the account tells what each of them would do.
  if (context_.account) {
    for (const SlotPolicy policy : {SlotPolicy::Fresh, SlotPolicy::Llvm, SlotPolicy::Home}) {
      context_.account->slots[static_cast<int>(policy)] =
          describe(statepoints, solve(problem, policy), policy);
    }
  }
  adopt(solve(problem, context_.options.slots));
}

SlotProblem SlotPlanner::pose_problem() {
  needs_.clear();
  first_need_.assign(1, 0);
  for (const Statepoint& statepoint : statepoints_) {
    for (RecordedValue& value : statepoint.values) {
      if (value.placement != Placement::Slot) continue;
      value.need = needs_.size();
      needs_.push_back(value.member);
    }
    first_need_.push_back(needs_.size());

    for (const ValueId relocate : statepoint.relocates) {
      if (context_.is_constant(relocate)) continue;
      families_.set_need(relocate, statepoint.derived_of(context_[relocate]).need);
    }
  }
  return {families_.members(), families_.inputs(), needs_, first_need_};
}

SlotAssignment SlotPlanner::solve(const SlotProblem& problem, SlotPolicy policy) const {
  const Steps& steps = context_.steps;
  SlotAssignment assignment;
  switch (policy) {
    case SlotPolicy::Fresh: assignment = steps.assign_fresh_slots(problem); break;
    case SlotPolicy::Llvm:
      assignment = steps.assign_pooled_slots(problem, steps.find_previous_slot);
      break;
    case SlotPolicy::Home: assignment = steps.assign_home_slots(problem); break;
  }
  if (!is_well_formed(problem, assignment)) {
    throw Error(context_[statepoints_.front().call].position,
                "slot assignment must give each need a slot that is large enough, and a home only "
                "to a value that may have one");
  }
  if (policy == SlotPolicy::Llvm) keep_pool_safe(assignment);
  return assignment;
}

// The pool's search trusts that a relocated value is still in its slot at the next statepoint. That
// holds if every call that writes the pool's slots also relocates all that is live. Two things
// break the rule, and are repaired here.
void SlotPlanner::keep_pool_safe(SlotAssignment& assignment) const {
  for (const Statepoint& statepoint : statepoints_) {
    const bool is_plain_call = !context_.function().is_statepoint(statepoint.call);
    for (const RecordedValue& value : statepoint.values) {
      if (value.placement != Placement::Slot) continue;
      SlotChoice& choice = assignment.choices[value.need];
      // A plain call with deopt state relocates nothing, so it stays out of the pool.
      if (is_plain_call) {
        choice = {.slot = assignment.add_slot(context_.shape_of(value.value).slot_size)};
      }
      // A value that has passed a statepoint unrelocated may have lost its slot there.
      if (!families_.may_have_home(value)) choice.is_stored = true;
    }
  }
  drop_unused_slots(assignment);  // The pool may have grown for a plain call alone.
}

void SlotPlanner::adopt(const SlotAssignment& assignment) {
  std::vector<SlotId> frame_slots(assignment.slot_sizes.size());
  Statistics& statistics = context_.statistics;
  for (const Statepoint& statepoint : statepoints_) {
    for (RecordedValue& value : statepoint.values) {
      if (value.placement != Placement::Slot) continue;
      const SlotChoice& choice = assignment.choices[value.need];
      SlotId& slot = frame_slots[choice.slot];
      if (!slot) {
        slot =
            add_frame_slot(statepoint, value, choice.is_home, assignment.slot_sizes[choice.slot]);
      }
      value.slot = slot;
      if (choice.is_home) {
        // The allocator makes the one store, wherever that is cheapest.
        value.placement = Placement::Home;
        value.role = machine::Role::InSlot;
        families_.share_virtual(value, slot);
      } else {
        value.is_stored = choice.is_stored;
      }
      ++(choice.is_stored ? statistics.stores_made : statistics.stores_saved);
    }
  }
  statistics.slots += frame_slots.size();
  if (context_.account) context_.account->frame_slots = std::move(frame_slots);
}

// A home belongs to its family. Any other slot may serve many values, and so has no origin.
SlotId SlotPlanner::add_frame_slot(const Statepoint& statepoint, const RecordedValue& value,
                                   bool is_home, std::uint32_t size) {
  if (!is_home) return context_.add_slot({machine::SlotKind::Statepoint, size}, statepoint.call);
  const ValueId original = families_.original_of(value);
  return context_.add_slot({.kind = machine::SlotKind::Home, .size = size, .origin = original},
                           original);
}

}  // namespace rootwalk::isel
