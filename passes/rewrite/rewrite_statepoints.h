// The pass `rewrite-statepoints`: makes every move of an object explicit in the IR.
//
//     call void @f()               %token = statepoint @f() ["gc-live"(%obj)]
//     load i64, %obj        =>     %obj.relocated = gc.relocate %token, %obj, %obj
//                                  load i64, %obj.relocated
//
// Afterwards no reference is live across a call that may collect, so no later stage can keep a
// stale one by accident.
//
// prepare/ first makes each reference an SSA value of its own. The phases (phases.h) then find the
// live references, find or make their bases, and make the statepoints. Start at `rewrite_function`.
#pragma once

#include "ir/diagnostic.h"
#include "ir/module.h"
#include "passes/rewrite/account.h"
#include "passes/steps/bases.h"
#include "passes/steps/lanes.h"
#include "passes/steps/liveness.h"
#include "passes/steps/relocation.h"
#include "runtime/format/values.h"

namespace rootwalk::passes {

// The algorithms that a learner may replace. A wrong one gives an Error, or valid IR that does the
// wrong thing.
struct RewriteSteps {
  decltype(&steps::find_liveness) find_liveness = steps::find_liveness;
  decltype(&steps::follow_lane) follow_lane = steps::follow_lane;
  decltype(&steps::find_bases) find_bases = steps::find_bases;
  decltype(&steps::plan_relocations) plan_relocations = steps::plan_relocations;

  bool operator==(const RewriteSteps&) const = default;
};

using RewriteAccounts = Table<ir::FunctionId, RewriteAccount>;

// Takes a verified module. `accounts` may be null; otherwise it gets an entry for each function.
void rewrite_statepoints(ir::Module& module, const RewriteSteps& steps, Diagnostics& warnings,
                         RewriteAccounts* accounts, const runtime::ValueFormat& format = {});

}  // namespace rootwalk::passes
