// Who may call whom, and which of those calls may end in a collection.
//
// The targets of a call through a pointer come from the points-to analysis. Each function is then
// judged by itself, and the step in steps/may_collect.h spreads the verdicts to the callers.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ir/module.h"
#include "passes/basics/leaf_calls.h"
#include "passes/calls/points_to.h"
#include "passes/steps/may_collect.h"

namespace rootwalk::passes {

// A call of anything but an ordinary intrinsic.
struct CallSite {
  Site site;
  CallKind kind = CallKind::External;
  Range targets;                    // In CallGraph::targets.
  bool has_unknown_target = false;  // It may go elsewhere too.
  // It is a statepoint, or has a bundle or a statepoint attribute. The runtime wants its record, or
  // will redirect it, whatever it calls.
  bool is_pinned = false;
  bool may_collect = false;
};

// Why a function may collect.
enum class CollectReason : std::uint8_t {
  Never,
  Calls,        // It calls a function that may collect.
  Collector,    // It is one of the runtime's ways into the collector.
  Declared,     // Its body is not here.
  Replaceable,  // The linker may choose another body.
  Polls,
  UnknownTarget,  // It makes a call that could go anywhere.
  PinnedCall,     // It makes a call that `is_pinned`.
};

struct CollectVerdict {
  CollectReason reason = CollectReason::Never;
  ir::ValueId call;   // For Calls, UnknownTarget and PinnedCall.
  ir::GlobalId next;  // For Calls. Following these gives a shortest path to one of the others.
};

struct CallGraph {
  std::vector<CallSite> sites;  // By function, in layout order.
  Table<ir::FunctionId, Range> sites_of;
  Pool<ir::GlobalId> targets;
  // A verdict is about what the body really does, even if the function is marked as a leaf. A call
  // of it goes by the mark.
  Table<ir::GlobalId, CollectVerdict> verdicts;

  std::span<const CallSite> calls_in(ir::FunctionId function) const {
    return std::span(sites).subspan(sites_of[function].first, sites_of[function].count);
  }
};

struct CallGraphOptions {
  bool has_polls = false;  // `place-safepoints` has run, or is still to.
  steps::FindCollecting find_collecting = steps::find_collecting;
  // Take `fputs` and its like for leaves, unless this very module gives the library a callback.
  // That is too bold for an optimization, and right for a warning.
  bool trusts_streams = false;
};

// If `points_to` is null and there are indirect calls, the analysis is run for them.
CallGraph build_call_graph(const ir::Module& module, const PointsTo* points_to = nullptr,
                           const CallGraphOptions& options = {});

// "@f calls @g, which calls @rw_alloc, which runs the collector". A long path is cut short.
std::string describe_path(const ir::Module& module, const CallGraph& graph, ir::GlobalId function);

}  // namespace rootwalk::passes
