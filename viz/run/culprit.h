// From a stale pointer back to the value that held it.
//
// The runtime knows the instruction that used the pointer, and the calls that were on the stack
// when its object moved. The allocator's account knows where each value was during those calls.
#pragma once

#include <string>

#include "pipeline/compilation.h"
#include "viz/run/recording.h"

namespace rootwalk::viz {

struct Culprit {
  ir::FunctionId function;
  ir::ValueId value;  // Of the input.
  std::string name;   // Empty if the value can't be told.

  // Where it was during the collection that left it behind, if that can be told.
  std::uint32_t site = no_index;
  std::string place;         // `rbx`, `[rsp+8]`
  bool is_inferred = false;  // No trace led to it, but no other live reference was left unlisted.
};

Culprit find_culprit(const pipeline::Compilation& compilation, const Recording& recording,
                     const Incident& stale);

}  // namespace rootwalk::viz
