// A statepoint as the back end sees it: a call, and the distinct values that its record will name.
//
// The IR lists a statepoint's operands by their purposes, so one value can appear many times: as
// deopt state, as a base, as a derived pointer. It needs only one place during the call. So here
// each value is listed once, and the rest of this folder fills in where it will be.
//
// A plain call with deopt state also gets a record. It is treated as a statepoint with no roots.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "isel/account.h"
#include "isel/context.h"
#include "isel/survey.h"

namespace rootwalk::isel {

// A record gives a size in whole bytes, and its reader takes the top bit for the sign. So an i20 is
// stored sign-extended to three bytes. An i1 is a truth value, and stays 0 or 1.
inline bool is_extended_in_record(const ir::Type& type) {
  return type.kind == ir::TypeKind::Integer && type.bits > 1 && type.bits % 8 != 0;
}

// One distinct value at one statepoint.
struct RecordedValue {
  // What the IR says of it.
  ValueId value;
  bool is_deopt = false;
  bool is_root = false;         // The collector updates it.
  bool is_derived = false;      // Some pair gives it another value for its base.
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
  std::span<const ValueId> relocates;  // Its gc.relocates, on the normal and the unwind edge.
  std::span<const ValueId> results;    // Its gc.results.
  std::span<RecordedValue> values;
  // For each "deopt" operand and each "gc-live" operand, its index in `values`. A "gc-live" operand
  // that isn't recorded has no_index.
  std::span<std::uint32_t> deopt;
  std::span<std::uint32_t> live;

  RecordedValue& base_of(const ir::Value& relocate) const {
    return values[live[relocate.base_index]];
  }
  RecordedValue& derived_of(const ir::Value& relocate) const {
    return values[live[relocate.derived_index]];
  }
};

// Makes the statepoints of one function at a time, and owns the storage that their spans refer to.
class StatepointLister {
 public:
  explicit StatepointLister(Context& context) : context_(context) {}

  // In the order of `recorded`, which must outlive the result. Each value is placed in a slot,
  // unless it is fixed, or is deopt state that may stay in a register.
  std::span<const Statepoint> list(const RecordedCalls& recorded);

 private:
  void list_deopt_values(Statepoint& statepoint);
  void list_roots(Statepoint& statepoint);
  void list_cells(Statepoint& statepoint);
  RecordedValue& list_live(Statepoint& statepoint, std::uint32_t live_index);
  std::uint32_t find_or_add(Statepoint& statepoint, ValueId value);

  Context& context_;
  std::vector<Statepoint> statepoints_;
  std::vector<RecordedValue> values_;
  std::vector<std::uint32_t> operands_;
  // Each value's index at the last statepoint that listed it.
  Table<ValueId, std::uint32_t> last_index_;
};

}  // namespace rootwalk::isel
