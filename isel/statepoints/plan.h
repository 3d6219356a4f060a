// Where each value that a statepoint records will be during the call.
//
// The plan is made for the whole function before any instruction is selected, so that a value can
// keep its slot across branches and around loops. Both selectors then only follow it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "isel/account.h"
#include "isel/context.h"
#include "isel/statepoints/families.h"
#include "isel/survey.h"

namespace rootwalk::isel {

// One distinct value at one statepoint.
struct Placed {
  ValueId value;
  Placement placement = Placement::Slot;
  machine::Role role = machine::Role::InSlot;  // As an operand of the call, for Home and Register.
  bool is_root = false;
  bool is_derived = false;          // Some pair gives it another value for its base.
  bool is_used_by_pad = false;      // The landing pad relocates it.
  bool is_stored = false;           // For Slot: the selector stores it before the call.
  std::uint32_t member = no_index;  // Its number in Families.
  std::uint32_t need = no_index;    // Its number in the SlotProblem.
  SlotId slot;
  // For a root in a register whose family doesn't share one: the copy that the call updates.
  VirtualId tied_copy;
};

class StatepointPlan {
 public:
  explicit StatepointPlan(Context& context) : context_(context) {}

  // Also tells the context how each gc.relocate gets its value.
  void make(RecordedCalls recorded);

  std::span<const Placed> placed(ValueId call) const { return placed_[ranges_[number(call)]]; }
  std::span<const ValueId> projections(ValueId call) const {
    return recorded_.projections[number(call)];
  }
  // The place in `placed(call)` of deopt value `index`, or of "gc-live" value `index`. A live value
  // that no gc.relocate names has none, unless it is an address in the frame.
  std::uint32_t place_of_deopt(ValueId call, std::uint32_t index) const {
    return operand_places_[first_operand_[number(call)] + index];
  }
  std::uint32_t place_of_live(ValueId call, std::uint32_t index) const {
    return place_of_deopt(call, context_.function().call(call).deopt_count + index);
  }

 private:
  std::uint32_t number(ValueId call) const { return context_.values[call].statepoint; }

  void list_values(ValueId call);
  Placed& place_operand(std::uint32_t first, ValueId value, std::uint32_t& place);
  void choose_registers();
  void choose_family_registers(std::vector<std::uint32_t>& taken);
  bool may_stay_in_register(const Placed& value);
  steps::SlotProblem pose_problem();
  steps::SlotAssignment solve(const steps::SlotProblem& problem, SlotPolicy policy) const;
  void keep_pool_safe(const steps::SlotProblem& problem, steps::SlotAssignment& assignment) const;
  void adopt(const steps::SlotAssignment& assignment);
  void share_virtuals(std::uint32_t member, SlotId home, bool is_root);
  void record_relocation(ValueId call, ValueId relocate);
  SlotsAccount describe(const steps::SlotAssignment& assignment, SlotPolicy policy) const;

  Context& context_;
  RecordedCalls recorded_;
  Families families_;
  Pool<Placed> placed_;
  std::vector<Range> ranges_;
  std::vector<std::uint32_t> operand_places_;
  std::vector<std::uint32_t> first_operand_;
  Table<ValueId, std::uint32_t> last_placed_;  // Where in `placed_` each value was last put.
  std::vector<std::uint32_t> needs_;
  std::vector<std::uint32_t> first_need_;
  std::vector<bool> is_shared_;  // For each family: its members are one virtual register.
};

// The flags of a recorded call.
std::uint32_t statepoint_flags(const Context& context, ValueId call);

}  // namespace rootwalk::isel
