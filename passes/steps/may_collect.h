// The step that decides which functions may collect.
//
// A function may collect if it does so itself, or calls one that may. The answer is the smallest
// set that fits this rule: functions that only call each other never collect, however they recurse.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace rootwalk::steps {

// Functions are numbered by their place in the list.
struct Caller {
  std::span<const std::uint32_t> callees;  // All that it may call; perhaps some twice.
  bool collects_itself = false;            // It is the collector, or unknown code, or it polls.
};

// For each function: nothing if it never collects, itself if it `collects_itself`, and otherwise
// the callee that starts a shortest chain of calls to one that does.
using CollectionPaths = std::vector<std::optional<std::uint32_t>>;

CollectionPaths find_collecting(std::span<const Caller> functions);

using FindCollecting = decltype(&find_collecting);

}  // namespace rootwalk::steps
