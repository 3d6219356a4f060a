// The choices that a user can make about selection and statepoint lowering.
#pragma once

#include <cstdint>

#include "isel/steps/previous_slot.h"
#include "isel/steps/relocation_record.h"
#include "isel/steps/slot_assignment.h"

namespace rootwalk::isel {

enum class SelectorKind : std::uint8_t { Dag, Fast };

enum class SlotPolicy : std::uint8_t {
  Fresh,  // A new slot for each value at each statepoint.
  Llvm,   // A pool of slots, and a search for the one that a value is already in.
  Home,   // One slot for a value and all its relocations.
};

struct Options {
  SelectorKind selector = SelectorKind::Dag;
  SlotPolicy slots = SlotPolicy::Home;
  std::uint32_t gc_registers = 0;      // References per statepoint that may stay in registers.
  bool deopt_registers = false;        // Deopt values may too.
  bool landing_pad_registers = false;  // So may references that a landing pad uses.
};

// The taught algorithms, which an exercise or a sabotage may replace.
struct Steps {
  decltype(&steps::assign_fresh_slots) assign_fresh_slots = steps::assign_fresh_slots;
  decltype(&steps::assign_pooled_slots) assign_pooled_slots = steps::assign_pooled_slots;
  decltype(&steps::assign_home_slots) assign_home_slots = steps::assign_home_slots;
  decltype(&steps::find_previous_slot) find_previous_slot = steps::find_previous_slot;
  decltype(&steps::choose_relocation_record) choose_relocation_record =
      steps::choose_relocation_record;
};

}  // namespace rootwalk::isel
