// Finds *families*: a value, its relocations, and the phis that only merge those.
//
// To the collector a family is one variable. If it is given one virtual register and one home
// slot, its relocates and phis need no code at all. That is sound as long as no member is used
// after a statepoint that has made it stale; the rewrite never does that, but hand-written IR may.
#pragma once

#include <cstdint>
#include <vector>

#include "isel/context.h"
#include "isel/steps/slot_problem.h"
#include "isel/survey.h"

namespace rootwalk::isel {

// The values that the slot policies reason about, numbered from 0.
class Families {
 public:
  void begin(Context& context, const RecordedCalls& recorded);

  // A value's number. A constant gets a new one each time.
  std::uint32_t add(ValueId value);
  // Adds every relocate and reference phi and what they come from, and fills in each value's
  // `family` and `may_have_home`.
  void find();
  void forbid_home(std::uint32_t member) { values[values[member].family].may_have_home = false; }
  // Passes `may_have_home` from each family's first value to its other members.
  void settle();

  std::uint32_t number_of(ValueId value) const { return number_of_[value]; }

  std::vector<ValueId> ids;
  std::vector<steps::SlotValue> values;
  std::vector<std::uint32_t> inputs;

 private:
  void add_inputs(std::uint32_t number);
  void forbid_stale_members();

  Context* context_ = nullptr;
  const RecordedCalls* recorded_ = nullptr;
  Table<ValueId, std::uint32_t> number_of_;
};

}  // namespace rootwalk::isel
