// Finds *families*: a value, its relocations, and the phis that merge only those.
//
// To the collector a family is one variable. If it is given one virtual register and one home slot,
// its relocates and phis need no code at all. That is sound as long as no two members are wanted at
// once. The rewrite never wants that, but hand-written IR may, and then the family gets no home.
//
// The values that take part are the *members*, numbered from 0. A family has the number of its
// *original*, the member that all the others come from.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "isel/context.h"
#include "isel/statepoints/statepoint.h"
#include "isel/steps/slot_problem.h"

namespace rootwalk::isel {

class Families {
 public:
  explicit Families(Context& context) : context_(context) {}

  // Gives a `member` to each recorded value that isn't fixed.
  void find(std::span<const Statepoint> statepoints);

  std::uint32_t member_count() const { return static_cast<std::uint32_t>(ids_.size()); }
  std::uint32_t family_of(const RecordedValue& value) const {
    return members_[value.member].family;
  }
  ValueId original_of(const RecordedValue& value) const { return ids_[family_of(value)]; }
  bool may_have_home(const RecordedValue& value) const {
    return members_[value.member].may_have_home;
  }

  // The members as the slot policies see them, and the need that each gc.relocate reads back.
  std::span<const steps::SlotValue> members() const { return members_; }
  std::span<const std::uint32_t> inputs() const { return inputs_; }
  void set_need(ValueId relocate, std::uint32_t need) {
    members_[member_of_[relocate]].need = need;
  }

  // Makes the value's whole family one virtual register (or one for each part), which is kept in
  // `home`. With no home, the allocator finds it a slot if it needs one.
  void share_virtual(const RecordedValue& value, SlotId home);
  // Once that is decided for every family: makes the members of those that share mere names.
  void rename_members();

 private:
  std::uint32_t add(ValueId value);
  void add_relocates_and_phis();
  void add_inputs(std::uint32_t member, std::span<const Statepoint> statepoints);
  void find_originals();
  void decide_on_homes(std::span<const Statepoint> statepoints);

  Context& context_;
  Table<ValueId, std::uint32_t> member_of_;
  std::vector<ValueId> ids_;  // These two are indexed by member.
  std::vector<steps::SlotValue> members_;
  std::vector<std::uint32_t> inputs_;
  std::vector<bool> shares_virtual_;  // Indexed by family.
};

}  // namespace rootwalk::isel
