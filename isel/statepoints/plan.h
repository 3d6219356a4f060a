// The plan: where each value that a statepoint records will be during the call. Start here to read
// about statepoint lowering.
//
// A recorded value has one of five placements:
//
//                    before the call              the record says     its gc.relocate
//     Constant       nothing                      the number          is the same constant
//     FrameAddress   nothing                      the address         is the same address
//     Slot           the selector stores it       the slot            is a load
//     Home           the allocator stores it      the slot            is the same virtual register
//     Register       the allocator moves it       where it ends up    is that register
//
// The plan is made for the whole function before any instruction is selected, so that a value can
// keep its slot across branches and around loops. The selectors then only follow it.
//
//     plan.cpp       makes the plan, in five steps
//     families.cpp   finds the values that are one variable under several names
//     record.cpp     turns one statepoint's plan into the contents of its stack map record
//
// A plain call with deopt state gets a record too, and is treated as a statepoint with no roots.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "isel/context.h"
#include "isel/selection.h"
#include "isel/steps/slot_problem.h"

namespace rootwalk::isel {

// One distinct value at one statepoint. The IR may list it many times, as deopt state, as a base
// and as a derived pointer, but it needs to be in only one place during the call.
struct RecordedValue {
  // What the IR says of it.
  ValueId value;
  bool is_deopt = false;
  bool is_root = false;         // The collector updates it.
  bool is_derived = false;      // Some gc.relocate gives it another value for its base.
  bool is_used_by_pad = false;  // The landing pad relocates it.

  // What the plan decides.
  Placement placement = Placement::Slot;
  machine::Role role = machine::Role::InSlot;  // If it is an operand of the machine call.
  bool is_stored = false;                      // The selector stores it in `slot` before the call.
  SlotId slot;
  // For a root in a register whose family doesn't share one: the copy that the call updates.
  VirtualId tied_copy;

  std::uint32_t member = no_index;  // Its number in Families, unless it is fixed.
  std::uint32_t need = no_index;    // Its number in the SlotProblem, if it needs a slot.

  // Nothing can change it, so the record can give the value itself.
  bool is_fixed() const {
    return placement == Placement::Constant || placement == Placement::FrameAddress;
  }
  // The allocator puts it in its place, and so must see it among the machine call's operands.
  bool is_call_operand() const {
    return placement == Placement::Home || placement == Placement::Register;
  }
};

struct Statepoint {
  ValueId call;
  std::vector<ValueId> relocates;  // Its gc.relocates, on the normal and the unwind edge.
  std::vector<ValueId> results;    // Its gc.results.
  std::vector<RecordedValue> values;
  // For each "deopt" operand and each "gc-live" operand, its index in `values`. A "gc-live" operand
  // that isn't recorded has no_index.
  std::vector<std::uint32_t> deopt;
  std::vector<std::uint32_t> live;

  const RecordedValue& base_of(const ir::Value& relocate) const {
    return values[live[relocate.base_index]];
  }
  const RecordedValue& derived_of(const ir::Value& relocate) const {
    return values[live[relocate.derived_index]];
  }
};

// Indexed by ValueInfo::statepoint.
using StatepointPlan = std::vector<Statepoint>;

// `calls` are those that the survey found to need a record.
StatepointPlan plan_statepoints(Context& context, std::span<const ValueId> calls);

// Null for a call that gets no record.
inline const Statepoint* find_statepoint(const Context& context, const StatepointPlan& plan,
                                         ValueId call) {
  return context.is_recorded(call) ? &plan[context.values[call].statepoint] : nullptr;
}

// A function's families. The values that take part are the *members*, numbered from 0, and a family
// has the number of its original.
struct Families {
  Table<ValueId, std::uint32_t> member_of;  // no_index for a value that is no member.
  std::vector<ValueId> ids;                 // The reverse.
  std::vector<steps::SlotValue> members;    // These two are as in SlotProblem.
  std::vector<std::uint32_t> inputs;
  std::vector<bool> shares_virtual;  // For each family.

  std::uint32_t member_count() const { return static_cast<std::uint32_t>(ids.size()); }
  std::uint32_t family_of(const RecordedValue& value) const { return members[value.member].family; }
  ValueId original_of(const RecordedValue& value) const { return ids[family_of(value)]; }
  bool may_have_home(const RecordedValue& value) const {
    return members[value.member].may_have_home;
  }
};

// Also gives a `member` to each recorded value that isn't fixed.
Families find_families(Context& context, StatepointPlan& plan);
// Makes the value's whole family one virtual register (or one for each part), which is kept in
// `home`. With no home, the allocator finds it a slot if it needs one.
void share_virtual(Context& context, Families& families, const RecordedValue& value, SlotId home);
// Once that is decided for every family, makes each member of a family that shares a register just
// another name for it.
void rename_members(Context& context, const Families& families);

// Lists the locations of the statepoint's record in `call`. The machine instruction must have
// `leading_operands` of its own, followed by the parts of each value that `is_call_operand`, in the
// statepoint's order.
void list_locations(Context& context, const Statepoint& statepoint, std::uint32_t leading_operands,
                    machine::Call& call);

// A record gives a size in whole bytes, and its reader takes the top bit for the sign. So an i20 is
// stored sign-extended to three bytes. An i1 is a truth value, and stays 0 or 1.
inline bool is_extended_in_record(const ir::Type& type) {
  return type.kind == ir::TypeKind::Integer && type.bits > 1 && type.bits % 8 != 0;
}

}  // namespace rootwalk::isel
