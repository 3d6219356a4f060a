// The places where a function keeps values: registers, and bytes of its frame.
//
// A place in the frame goes by its real address and not by its slot, since slots may overlap.
#pragma once

#include <compare>
#include <cstdint>

#include "ir/machine/frame.h"
#include "ir/machine/function.h"

namespace rootwalk::verify {

using machine::all_registers;

struct Place {
  bool is_memory = false;
  machine::Register reg = machine::Register::None;  // For memory, what the offset counts from.
  std::int32_t offset = 0;

  Place operator+(std::int64_t bytes) const {
    return {is_memory, reg, static_cast<std::int32_t>(offset + bytes)};
  }
  auto operator<=>(const Place&) const = default;
};

inline Place in_register(machine::Register reg) { return {false, reg}; }

inline Place in_memory(machine::Register base, std::int32_t offset) { return {true, base, offset}; }

inline Place in_slot(const machine::Frame& frame, machine::SlotId slot) {
  const machine::FrameAddress address = address_of(frame, slot);
  return in_memory(address.base, address.offset);
}

// Where a virtual register is kept when it is in no register. It must have a slot.
inline Place slot_of(const machine::Frame& frame, const machine::Virtual& value) {
  return in_slot(frame, value.slot) + value.slot_offset;
}

}  // namespace rootwalk::verify
