// One look over a function before selection, to learn which values need code and registers.
#pragma once

#include <cstdint>
#include <vector>

#include "isel/context.h"

namespace rootwalk::isel {

// The calls that get a stack map record: statepoints, and plain calls with deopt state.
struct RecordedCalls {
  std::vector<ValueId> calls;  // In reverse postorder; a call's number is its place here.
  Groups<ValueId> relocates;   // For each, its gc.relocates,
  Groups<ValueId> results;     // and its gc.results.
};

// Gives allocas their slots, finds the instructions that are constants in disguise, and notes every
// use but those that a record makes, which depend on the statepoint plan.
void survey(Context& context, RecordedCalls& recorded);

// The flags in a recorded call's record.
std::uint32_t statepoint_flags(const Context& context, ValueId call);

// The `landingpad` instruction that an invoke unwinds to.
ValueId landing_pad_of(const ir::Function& function, ValueId invoke);

}  // namespace rootwalk::isel
