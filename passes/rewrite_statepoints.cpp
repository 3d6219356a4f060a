#include "passes/rewrite_statepoints.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/edit.h"
#include "ir/verifier.h"
#include "passes/basics/check_answer.h"
#include "passes/basics/leaf_calls.h"
#include "passes/basics/queries.h"
#include "passes/prepare/deoptimize.h"
#include "passes/prepare/false_promises.h"
#include "passes/prepare/isolate_invokes.h"
#include "passes/prepare/promote_allocas.h"
#include "passes/prepare/split_aggregates.h"
#include "passes/prepare/stack_cells.h"
#include "passes/prepare/undefined_references.h"
#include "passes/rewrite/base_queries.h"
#include "passes/rewrite/base_values.h"
#include "passes/rewrite/live_references.h"
#include "passes/rewrite/pointer_graph.h"
#include "passes/rewrite/recompute.h"
#include "passes/rewrite/reference_flow.h"
#include "passes/rewrite/statepoints.h"
#include "passes/rewrite/versions.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// Puts the rewrite's parts in order. Each reads the results of those that it was made with.
class Rewriter {
 public:
  Rewriter(Module& module, const RewriteSteps& steps, Diagnostics& warnings)
      : module_(module),
        warnings_(warnings),
        leaves_(module),
        flow_(module),
        live_(flow_, steps.find_liveness),
        graph_(module, flow_, steps.follow_lane),
        bases_(module, graph_, steps.find_bases),
        recomputer_(module, flow_, bases_),
        versions_(flow_, steps.plan_relocations),
        writer_(module, flow_, versions_, root_bases_) {}

  void rewrite(Function& function, RewriteAccount* account) {
    prepare(function, account);

    // What is live across each safepoint?
    flow_.start(function, calls_);
    flow_.scan({});
    live_.find();
    if (account != nullptr) live_.explain(*account);

    // Which object does each of those roots point into?
    graph_.build(function, account ? &account->lane_searches : nullptr);
    bases_.search(function, account);
    for (const steps::LiveFact& root : live_.across()) bases_.demand(root.reference);
    demand_queried_bases(module_, function, flow_, bases_, queries_);
    bases_.finish(account);

    recomputer_.run(function, live_.across(), account);
    answer_base_queries(module_, function, queries_);

    // A base is needed wherever a pointer derived from it is, even if the program is done with it.
    // That makes bases live for longer, so liveness runs again.
    pair_roots(function);
    flow_.scan(base_uses_);
    live_.find();

    versions_.create(function, live_.sets(), account);
    writer_.run(function, cells_, account);
  }

 private:
  void prepare(Function& function, RewriteAccount* account) {
    remove_unreachable_blocks(function);
    drop_false_annotations(module_, function);
    lower_deoptimize(module_, function);
    isolate_invokes(function);
    std::vector<ValueId> promoted = promote_allocas(module_, function);
    std::vector<ValueId> split = split_aggregates(module_, function);
    define_references(module_, function);
    find_calls(function);
    cells_.clear();
    if (!calls_.empty()) cells_ = make_stack_cells(module_, function, warnings_);

    if (account == nullptr) return;
    account->prepared = function;
    account->promoted = std::move(promoted);
    account->split = std::move(split);
    account->cells = cells_;
    explain_calls(function, *account);
  }

  // Finds the calls to make statepoints of, and the base queries.
  void find_calls(const Function& function) {
    calls_.clear();
    queries_.clear();
    for (const BlockId block : function.layout) {
      for (const ValueId call : function.blocks[block].instructions) {
        if (!function[call].is_call()) continue;
        if (needs_statepoint(function, call)) calls_.push_back(call);
        if (is_base_query(module_, function, call)) queries_.push_back({call});
      }
    }
  }

  // By the time that a guaranteed tail call runs, this frame is gone.
  bool needs_statepoint(const Function& function, ValueId call) const {
    return leaves_.is_safepoint(function, call) && !function.is_statepoint(call) &&
           !function.call(call).is_always_jump();
  }

  void explain_calls(const Function& function, RewriteAccount& account) const {
    const auto is_call = [&](ValueId value) { return function[value].is_call(); };
    for (const ValueId call : find_instructions(function, is_call)) {
      account.calls.push_back({.call = call,
                               .kind = leaves_.classify(function, call),
                               .is_must_tail = function.call(call).is_always_jump()});
    }
  }

  // Notes the base of each derived pointer that is still a root, and that its safepoints use it.
  void pair_roots(const Function& function) {
    root_bases_.assign(function.values.size());
    base_uses_.clear();
    for (const steps::LiveFact& fact : live_.across()) {
      const ValueId root = flow_.reference(fact.reference);
      const ValueId base = bases_.known(fact.reference);
      if (base == root || recomputer_.is_recomputed(fact.reference)) continue;
      // Only derived pointers have been removed, so a right base still exists.
      const bool exists = base.is_constant() || function.is_parameter(base) || function[base].block;
      check_answer(exists, "base", "took a derived pointer for a base");
      root_bases_[root] = base;
      base_uses_.emplace_back(fact.place, base);
    }
  }

  Module& module_;
  Diagnostics& warnings_;
  const LeafCalls leaves_;

  // Of the function at hand.
  std::vector<ValueId> calls_;
  std::vector<BaseQuery> queries_;
  std::vector<StackCell> cells_;
  RootBases root_bases_;
  std::vector<BaseUse> base_uses_;

  ReferenceFlow flow_;
  LiveReferences live_;
  PointerGraph graph_;
  BaseValues bases_;
  Recomputer recomputer_;
  Versions versions_;
  StatepointWriter writer_;
};

}  // namespace

void rewrite_statepoints(Module& module, const RewriteSteps& steps, Diagnostics& warnings,
                         RewriteAccounts* accounts) {
  if (accounts != nullptr) accounts->assign(module.functions.size());
  if (std::ranges::none_of(module.functions, &Function::uses_statepoints)) return;

  drop_false_attributes(module);
  Rewriter rewriter(module, steps, warnings);
  for (const FunctionId id : module.functions.ids()) {
    if (!module.functions[id].uses_statepoints()) continue;
    rewriter.rewrite(module.functions[id], accounts ? &(*accounts)[id] : nullptr);
  }
  // Later stages rely on valid SSA, and only our own steps are known to give it.
  if (steps != RewriteSteps{}) verify(module);
}

}  // namespace rootwalk::passes
