#include "isel/steps/previous_slot.h"

namespace rootwalk::steps {

std::uint32_t find_previous_slot(const SlotProblem& problem, std::span<const SlotChoice> choices,
                                 std::uint32_t value, unsigned depth) {
  if (depth == 0) return no_slot;
  const SlotValue& info = problem.values[value];
  switch (info.kind) {
    case SlotValue::Kind::Relocate:
      // It was loaded from this slot, and only a later statepoint would write there.
      return info.need == no_need ? no_slot : choices[info.need].slot;

    case SlotValue::Kind::Bitcast:
    case SlotValue::Kind::Phi: {
      // A loop's phi fails here: its back edge comes from a statepoint that has no slots yet.
      std::uint32_t agreed = no_slot;
      for (const std::uint32_t input : problem.inputs_of(value)) {
        const std::uint32_t slot = find_previous_slot(problem, choices, input, depth - 1);
        if (slot == no_slot || (agreed != no_slot && slot != agreed)) return no_slot;
        agreed = slot;
      }
      return agreed;
    }

    case SlotValue::Kind::Other: break;
  }
  return no_slot;
}

}  // namespace rootwalk::steps
