// previous-slot (chapter 10). LLVM's search for the slot that a value is in already, which saves a
// store. Read include/isel/steps/slot_problem.h and previous_slot.h first.
//
// Answering no_slot is always safe, but it costs a store, and the grader wants each slot that can
// be found. Answering the wrong slot hands the collector, and then the program, some other value.
// Phis can lead round a loop, so give up when `depth` runs out.
#include "isel/steps/previous_slot.h"

namespace rootwalk::steps {

std::uint32_t find_previous_slot(const SlotProblem& problem, std::span<const SlotChoice> choices,
                                 std::uint32_t value, unsigned depth) {
  return no_slot;
}

}  // namespace rootwalk::steps
