#include "passes/steps/may_collect.h"

namespace rootwalk::steps {

// A breadth-first search against the direction of the calls.
CollectionPaths find_collecting(std::span<const Caller> functions) {
  CollectionPaths next(functions.size());
  std::vector<std::vector<std::uint32_t>> callers(functions.size());
  std::vector<std::uint32_t> collecting;
  for (std::uint32_t function = 0; function < functions.size(); ++function) {
    for (const std::uint32_t callee : functions[function].callees) {
      callers[callee].push_back(function);
    }
    if (functions[function].collects_itself) {
      next[function] = function;
      collecting.push_back(function);
    }
  }

  for (std::size_t done = 0; done < collecting.size(); ++done) {
    const std::uint32_t callee = collecting[done];
    for (const std::uint32_t caller : callers[callee]) {
      if (next[caller]) continue;
      next[caller] = callee;
      collecting.push_back(caller);
    }
  }
  return next;
}

}  // namespace rootwalk::steps
