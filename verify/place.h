// The places where a function keeps values: registers, and bytes of its frame.
//
// A place in the frame goes by its real address and not by its slot, since slots may overlap.
#pragma once

#include <compare>
#include <cstdint>

#include "ir/machine/frame.h"

namespace rootwalk::verify {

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

inline Place in_slot(const machine::Frame& frame, machine::SlotId slot) {
  const machine::FrameAddress address = frame.address_of(slot);
  return {true, address.base, address.offset};
}

}  // namespace rootwalk::verify
