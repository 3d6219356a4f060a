// What the slot policies are given, and what they answer.
//
// Before a statepoint, each value that it records goes to a *slot* in the frame. The collector
// updates the slot, so after the call a relocated value is already in one. A good policy notices
// that, and doesn't store it again at the next statepoint.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace rootwalk::steps {

inline constexpr std::uint32_t no_slot = UINT32_MAX;
inline constexpr std::uint32_t no_need = UINT32_MAX;

// Values are numbered by their places in SlotProblem::values.
struct SlotValue {
  enum class Kind : std::uint8_t { Other, Relocate, Bitcast, Phi };
  Kind kind = Kind::Other;
  std::uint32_t size = 8;  // In bytes.
  // Its inputs are SlotProblem::inputs[first_input ...]. A Relocate or Bitcast has one.
  std::uint32_t first_input = 0;
  std::uint32_t input_count = 0;
  // For a Relocate, the need of its statepoint that it reads back; no_need if that had no slot.
  std::uint32_t need = no_need;
  // The number of its *original*: the value that it is a relocation of, through any number of
  // statepoints and phis. The values that have one original are a *family*.
  std::uint32_t family = 0;
  // False for a constant, and for a family that has two members wanted at the same time.
  bool may_have_home = false;
};

struct SlotProblem {
  std::span<const SlotValue> values;
  std::span<const std::uint32_t> inputs;
  // A *need* is a value that must be in a slot during a statepoint. Statepoint s has the needs
  // from first_need[s] up to first_need[s + 1], each for a different value. A statepoint comes
  // after those that dominate it.
  std::span<const std::uint32_t> needs;
  std::span<const std::uint32_t> first_need;

  std::uint32_t statepoint_count() const {
    return static_cast<std::uint32_t>(first_need.size()) - 1;
  }
  std::span<const std::uint32_t> inputs_of(std::uint32_t value) const {
    return inputs.subspan(values[value].first_input, values[value].input_count);
  }
};

struct SlotChoice {
  std::uint32_t slot = no_slot;
  bool is_stored = true;  // False if the value is in the slot already.
  // The slot is the home of the value's whole family, which then shares one virtual register. The
  // register allocator places the store, so `is_stored` only tells which need it is for.
  bool is_home = false;
};

struct SlotAssignment {
  std::vector<std::uint32_t> slot_sizes;
  std::vector<SlotChoice> choices;  // One for each need.

  std::uint32_t add_slot(std::uint32_t size) {
    slot_sizes.push_back(size);
    return static_cast<std::uint32_t>(slot_sizes.size()) - 1;
  }
};

}  // namespace rootwalk::steps
