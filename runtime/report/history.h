// What the collections so far left behind, for the reports.
//
// A stale pointer is found long after the mistake that made it. Its address tells which space it
// points into, hence which collection emptied that space; the calls on the stack at that collection
// are the suspects.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/events.h"

namespace rootwalk::runtime {

// Each call must have one CodePoint, as the pointers are kept and compared. They must last until a
// library is unloaded, which makes the history forget all calls.
using Calls = std::vector<const CodePoint*>;

struct PastCollection {
  std::uint64_t number = 0;  // 0 if it is too long ago.
  Address begin = 0;         // Of the space it emptied.
  Address end = 0;
  std::vector<CodePoint> calls;
};

// `calls` are the distinct calls on the stack, innermost first.
void remember_collection(std::uint64_t number, const Space& emptied, const Calls& calls);

// The latest collection that emptied a space around this address.
std::optional<PastCollection> collection_that_emptied(Address address);

}  // namespace rootwalk::runtime
