// The two optimizations that come of knowing what a call can do, and an account of that knowledge.
//
//     store ptr addrspace(1) %child, ptr addrspace(1) %parent
//     %area = call i64 @square(i64 %side)                        ; memory(none)
//     %again = load ptr addrspace(1), ptr addrspace(1) %parent
//
// May this call collect? If @square only multiplies, it can't, and `infer-leaves` spares it a
// statepoint. The answer comes from call_graph.h, which asks points_to.cpp about indirect calls.
//
// May it write the field of %parent? If not, %again must be %child, and `forward-loads` removes the
// load. The answer comes from mod_ref.h, which also knows what the front end promised.
//
// Both learn from summaries.h what intrinsics, the runtime and the C library do.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "ir/module.h"
#include "passes/calls/call_graph.h"
#include "passes/calls/mod_ref.h"

namespace rootwalk::passes {

// ---- The pass `infer-leaves` ----

// Marks "gc-leaf-function" each call from which no collection can be reached, so that the rewrite
// leaves it alone. Returns the number of statepoints saved.
std::uint32_t infer_leaves(ir::Module& module, const CallGraphOptions& options = {});

// ---- The pass `forward-loads` ----

enum class LoadOutcome : std::uint8_t {
  Forwarded,
  Overwritten,  // No provider settled the last query.
  MayMove,      // It is or may be a reference, and a safepoint would leave a copy of it stale.
  TooFar,       // The search gave up.
};

// The reason in words, to follow "the load is removed:" or "the load stays:".
std::string_view describe(LoadOutcome outcome);

// "May `instruction` write what the load reads?"
struct LoadQuery {
  ir::ValueId instruction;
  Provider settled_by = Provider::Nobody;
};

// What became of a load that is dominated by an earlier load or store of the same location.
struct LoadDecision {
  ir::FunctionId function;
  ir::ValueId load;
  ir::ValueId earlier;
  LoadOutcome outcome = LoadOutcome::Forwarded;
  std::vector<LoadQuery> queries;
};

using LoadAccount = std::vector<LoadDecision>;

struct LoadCounts {
  std::uint32_t forwarded = 0;
  std::map<Provider, std::uint32_t> answers;  // For every provider, the queries that it settled.
};

// Removes each load whose value is already known. Takes a verified module. `account`, unless it is
// null, gets the reason for each decision.
LoadCounts forward_loads(ir::Module& module, LoadAccount* account = nullptr);

// ---- The account ----

// What a call may do that the next call in its block could notice.
struct CallPairQuery {
  ir::FunctionId function;
  ir::ValueId call;
  ir::ValueId next_call;
  ModRefAnswer answer;
};

struct CallsAccount {
  ir::Module module;  // As it was analysed. All the ids below belong to this copy.
  PointsTo points_to;
  CallGraph graph;  // A call here that is no leaf, but can't collect, needs no statepoint.
  // These two are in the order of their functions.
  LoadAccount loads;
  std::vector<CallPairQuery> call_pairs;
};

// The two passes work out only what they need. This asks every question and changes nothing, so it
// shows what they would do and why, whether or not they are going to run.
CallsAccount account_for_calls(const ir::Module& module, const CallGraphOptions& options = {});

}  // namespace rootwalk::passes
