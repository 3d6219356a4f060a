// One look over a function before selection, to learn which values need code and registers.
#pragma once

#include <vector>

#include "isel/context.h"

namespace rootwalk::isel {

// The calls that get a stack map record: statepoints, and plain calls with deopt state.
struct RecordedCalls {
  std::vector<ValueId> calls;   // In reverse postorder; a call's number is its place here.
  Groups<ValueId> projections;  // For each, its gc.results and gc.relocates.
};

// Gives allocas their slots, finds the values that are constants in disguise, and notes every use
// but those that a record makes, which depend on the slot plan.
RecordedCalls survey(Context& context);

}  // namespace rootwalk::isel
