// What the back end's registers, slots, blocks and places are called, in every stage alike.
#pragma once

#include <cstdint>
#include <string>

#include "ir/machine/printer.h"
#include "viz/accounts/shown_function.h"

namespace rootwalk::viz {

using machine::name;
std::string name(machine::FrameAddress address);         // `rsp+8`
std::string name(const emit::LocationAccount& account);  // `[rsp+8]`, `rbx`, `42`

// The memory at an offset in a slot, or where a virtual register is kept in its slot: `[rsp+8]`.
// The frame must have been laid out.
std::string slot_place(const machine::Frame& frame, machine::SlotId slot, std::int64_t offset);
std::string slot_place(const machine::Frame& frame, const machine::Virtual& value);

// Takes the number that a slot policy gives the slot.
std::string slot_name(const ShownFunction& shown, std::uint32_t slot);

}  // namespace rootwalk::viz
