// The pass `place-safepoints`: makes sure that running code reaches a safepoint soon.
//
// A *poll* asks whether a collection is wanted, and calls the runtime if so. The program supplies
// it as the body of @gc.safepoint_poll, and this pass copies that body to the start of each
// function and to the back edges of its loops. The rewrite then treats the call in each copy like
// any other.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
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
  // For placing one of the runtime's (threads.h).
  FirstThing,  // The entry, before anything else.
  WayIn,       // Likewise, and with no test: foreign code may call the function.
  AnyLoop,     // However few its trips.
  // For leaving one out.
  ShortLoop,    // The number of trips fits in 32 bits.
  AlwaysCalls,  // Every trip makes a call, and the callee polls.
  LeafFunction,
  // For leaving out the runtime's.
  CalledAsLeaf,
  NotRewritten,
  NoRecursion,  // Only at the entry.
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
      case PollReason::IrreducibleLoop:
      case PollReason::FirstThing:
      case PollReason::WayIn:
      case PollReason::AnyLoop: return true;
      case PollReason::ShortLoop:
      case PollReason::AlwaysCalls:
      case PollReason::LeafFunction:
      case PollReason::CalledAsLeaf:
      case PollReason::NotRewritten:
      case PollReason::NoRecursion: return false;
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

// The two halves of that pass, which threads.cpp uses too.
struct PollRules {
  std::function<bool(ir::ValueId call)> leads_to_poll;
  bool is_for_threads = false;  // Then a short loop polls too.
};
void decide_back_edges(const ir::Module& module, const ir::Function& function,
                       const PollRules& rules, steps::PlacePolls place_polls,
                       PollAccount& decisions);
std::uint32_t copy_polls(ir::Function& function, const ir::Function& poll,
                         std::span<const PollDecision> decisions);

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
