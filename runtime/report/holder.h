// Who kept a stale pointer from the collector?
//
// The fault shows only where the pointer was used. But the copy that the collector failed to update
// is usually still where it was, so a search for the same bits finds it: in an object's raw data,
// in a global, or in memory from malloc. If it is in none of those, a frame had it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/events.h"

namespace rootwalk::runtime {

// A line for each of the first few places outside the stack that hold the pointer, with or without
// a tag in its low bits. `heap` is the current space, or an empty one while that is being
// collected. The word at `known` is left out.
std::vector<std::string> find_holders_in_memory(Address pointer, const Space& heap, Address known);

// Of the calls that were on the stack at the collection, those that may have held the pointer.
std::vector<CodePoint> find_holding_calls(Address pointer, std::span<const CodePoint> calls_then);

}  // namespace rootwalk::runtime
