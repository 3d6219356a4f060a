#include "viz/accounts/machine_names.h"

#include <fmt/core.h>

#include <vector>

namespace rootwalk::viz {

std::string name(machine::FrameAddress address) {
  return fmt::format("{}{:+}", machine::name(address.base), address.offset);
}

std::string name(const emit::LocationAccount& account) {
  const bool is_pooled = account.location.kind == stack_map::LocationKind::ConstantIndex;
  return is_pooled ? std::to_string(account.constant) : stack_map::to_string({}, account.location);
}

std::string slot_place(const machine::Frame& frame, machine::SlotId slot, std::int64_t offset) {
  machine::FrameAddress address = frame.address_of(slot);
  address.offset += static_cast<std::int32_t>(offset);
  return fmt::format("[{}]", name(address));
}

std::string slot_place(const machine::Frame& frame, const machine::Virtual& value) {
  return slot_place(frame, value.slot, value.slot_offset);
}

// The frame may have other slots ahead of these. Every policy's are numbered as if it were in use.
std::string slot_name(const ShownFunction& shown, std::uint32_t slot) {
  const std::vector<machine::SlotId>& in_frame = shown.compiled.selection.frame_slots;
  if (slot < in_frame.size()) return name(in_frame[slot]);
  return name(machine::SlotId{slot + (in_frame.empty() ? 0 : in_frame.front().index)});
}

}  // namespace rootwalk::viz
