// A *relocation record* says where a gc.relocate finds its value once the statepoint has returned.
#pragma once

#include <cstdint>

namespace rootwalk::steps {

enum class RecordKind : std::uint8_t {
  NoRelocation,     // The collector can't change the value, so the old one serves.
  SpillSlot,        // Read the slot that the collector updated.
  NodeResult,       // A result of the statepoint's node, tied to the register that held the value.
  VirtualRegister,  // The same, passed on in a virtual register because a DAG ends with its block.
};

// What is known of a relocated value when its statepoint is lowered.
struct RelocatedValue {
  bool is_fixed = false;        // A constant, an undefined value or an address in the frame.
  bool is_in_register = false;  // The plan lets it stay in a register; otherwise it has a slot.
  bool is_read_in_same_block = false;  // The gc.relocate is in the statepoint's block.
};

// The most direct record that is right. A fixed value is never in a register, and has no slot.
RecordKind choose_relocation_record(const RelocatedValue& value);

}  // namespace rootwalk::steps
