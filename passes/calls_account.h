// All that the call analyses can say about a module, for looking at.
//
// `infer-leaves` and `forward-loads` work out only what they need. This asks everything, whether or
// not they are to run, and so shows what they would do and why.
#pragma once

#include <vector>

#include "ir/module.h"
#include "passes/calls/call_graph.h"
#include "passes/calls/points_to.h"
#include "passes/calls/providers.h"
#include "passes/forward_loads.h"

namespace rootwalk::passes {

// What a call may do that the next call in its block could notice.
struct CallPairQuery {
  ir::FunctionId function;
  ir::ValueId call;
  ir::ValueId next_call;
  ModRefAnswer answer;
};

struct CallsAccount {
  ir::Module module;  // As it was analysed. All the ids below are of this.
  PointsTo points_to;
  CallGraph graph;  // A call that is no leaf by its `kind` and may not collect needs no statepoint.
  LoadAccount loads;
  std::vector<CallPairQuery> call_pairs;
};

CallsAccount account_for_calls(const ir::Module& module, const CallGraphOptions& options = {});

}  // namespace rootwalk::passes
