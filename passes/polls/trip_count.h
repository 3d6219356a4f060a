// Upper bounds on how often loops go round.
//
// A *counter* is a phi in a loop's header that changes by a constant step on each trip. If every
// trip compares a counter with a limit that the loop doesn't change, and leaves when the test
// fails, then the ranges of the start and the limit bound the trips. In
//
//     for (long i = 0; i < (n & 255); i += 2)
//
// the counter starts at 0 and the limit is at most 255, so the loop goes round at most 128 times.
#pragma once

#include <cstdint>

#include "ir/graph.h"
#include "ir/module.h"

namespace rootwalk::passes {

struct TripBound {
  ir::ValueId counter;                    // Absent if no bound is known.
  std::uint64_t most_trips = UINT64_MAX;  // How often the back edge can be taken.
};

Table<ir::LoopId, TripBound> bound_trip_counts(const ir::Module& module,
                                               const ir::Function& function, const ir::Graph& graph,
                                               const ir::Dominators& dominators,
                                               const ir::Loops& loops);

}  // namespace rootwalk::passes
