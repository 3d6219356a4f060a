// The choices that a user can make about selection and statepoint lowering.
#pragma once

#include <cstdint>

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
  std::uint32_t gc_registers = 0;  // References per statepoint that may stay in registers.
  bool deopt_registers = false;
  bool landing_pad_registers = false;
};

}  // namespace rootwalk::isel
