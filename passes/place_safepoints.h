// The pass `place-safepoints`: makes sure that running code reaches a safepoint soon.
//
// A *poll* asks whether a collection is wanted, and calls the runtime if so. The program supplies
// it as the body of @gc.safepoint_poll, and this pass copies that body to the start of each
// function and to the back edges of its loops. The rewrite then treats the call in each copy like
// any other.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/graph.h"
#include "ir/module.h"
#include "passes/steps/poll_placement.h"

namespace rootwalk::passes {

inline constexpr std::string_view poll_function_name = "gc.safepoint_poll";

enum class PollReason : std::uint8_t {
  // For placing a poll.
  Entry,
  Loop,
  IrreducibleLoop,  // A loop that can be entered at more than one block.
  // For leaving one out.
  ShortLoop,    // The number of trips fits in 32 bits.
  AlwaysCalls,  // Every trip makes a call, and the callee polls.
  LeafFunction,
};

// One place where a poll was considered. The ids are those of the pass's input.
struct PollDecision {
  ir::FunctionId function;
  PollReason reason = PollReason::Entry;
  ir::BlockId block;             // For a loop, the latch.
  ir::ValueId before;            // The instruction that the poll precedes, or would have.
  ir::BlockId header;            // Absent at the entry.
  ir::ValueId evidence;          // ShortLoop: the counter. AlwaysCalls: the call.
  std::uint64_t most_trips = 0;  // ShortLoop: how often the back edge can be taken.

  bool is_placed() const {
    switch (reason) {
      case PollReason::Entry:
      case PollReason::Loop:
      case PollReason::IrreducibleLoop: return true;
      case PollReason::ShortLoop:
      case PollReason::AlwaysCalls:
      case PollReason::LeafFunction: return false;
    }
    return false;
  }
};

// By function: the entry, then the back edges. A latch of two loops gets one poll for both.
using PollAccount = std::vector<PollDecision>;

// Returns the number of polls placed. Throws if one is needed and the module has no usable
// @gc.safepoint_poll.
std::uint32_t place_safepoints(ir::Module& module, PollAccount* account = nullptr,
                               steps::PlacePolls place_polls = steps::place_polls);

// A decision and its reason, as a sentence.
std::string describe(const ir::Module& module, const PollDecision& decision);

// An upper bound on how often a loop goes round (trip_count.cpp). A short loop needs no poll.
struct TripBound {
  ir::ValueId counter;                    // Absent if no bound is known.
  std::uint64_t most_trips = UINT64_MAX;  // How often the back edge can be taken.
};

Table<ir::LoopId, TripBound> bound_trip_counts(const ir::Module& module,
                                               const ir::Function& function, const ir::Graph& graph,
                                               const ir::Dominators& dominators,
                                               const ir::Loops& loops);

}  // namespace rootwalk::passes
