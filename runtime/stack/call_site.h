// Everything a stack walk needs to know about one return address, worked out once.
//
// A program has few call sites and visits them very often. With the record and the unwind rule
// digested here, a step of the walk is one hash lookup and a few additions.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/code/unwind_rule.h"

namespace rootwalk::runtime {

// One root of a record: a pair, one lane of a pair of vectors, or a stack cell. Both locations are
// Register or Indirect, and one word wide.
struct RootLocations {
  stack_map::Location base;
  stack_map::Location derived;
  Root identity;  // Without slots and values, which differ from frame to frame.
};

struct CallSite {
  UnwindRule rule;
  std::vector<RootLocations> roots;
  std::uint64_t last_collection = 0;  // The latest that found this call on the stack.
  CodePoint point;
  std::optional<std::string> doubt;  // Why its roots are not known, if they aren't.
};

CallSite& call_site_at(Address return_address);

// Forgets all call sites if a library has been unloaded. Call it before a walk, not during one.
void refresh_call_sites();

}  // namespace rootwalk::runtime
