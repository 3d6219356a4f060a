#include "passes/rewrite/rewrite_statepoints.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/input.h"
#include "passes/basics/leaf_calls.h"
#include "passes/basics/queries.h"
#include "passes/prepare/prepare.h"
#include "passes/rewrite/phases.h"
#include "passes/safety/untagged_bases.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

void rewrite_function(const Rewrite& rewrite, const Prepared& prepared) {
  // Which references are live across each safepoint? Those are its roots.
  LiveReferences live =
      find_live_references(rewrite, outline_flow(rewrite.function, prepared.calls), {});
  if (rewrite.account != nullptr) explain_liveness(live, *rewrite.account);

  // Which object does each root point into?
  const PointerGraph graph = build_pointer_graph(rewrite, live.flow);
  const Bases bases = find_or_make_bases(rewrite, live, graph, prepared.base_queries);

  std::vector<DerivedRoot> derived;
  if (!bases.derived_roots.empty() || !bases.queries.empty()) {
    // A derived pointer that is always its base plus a constant need not be a root.
    derived = recompute_constant_offsets(rewrite, live.flow, bases);
    answer_base_queries(rewrite, bases.queries);

    // A base is needed wherever a pointer derived from it is, even if the program is done with it.
    // That makes bases live for longer, so liveness runs again.
    live = find_live_references(rewrite, std::move(live.flow), derived);
  }

  make_statepoints(rewrite, live, derived, prepared.cells);
}

RewriteAccount start_account(const Function& function, const Prepared& prepared,
                             const LeafCalls& leaves) {
  RewriteAccount account{.prepared = function,
                         .promoted = prepared.promoted,
                         .split = prepared.split,
                         .cells = prepared.cells};
  const auto is_call = [&](ValueId value) { return function[value].is_call(); };
  for (const ValueId call : find_instructions(function, is_call)) {
    account.calls.push_back({.call = call,
                             .kind = leaves.classify(function, call),
                             .is_must_tail = function.call(call).is_always_jump()});
  }
  return account;
}

}  // namespace

void rewrite_statepoints(Module& module, const RewriteSteps& steps, Diagnostics& warnings,
                         RewriteAccounts* accounts, const runtime::ValueFormat& format) {
  if (accounts != nullptr) accounts->assign(module.functions.size());
  if (std::ranges::none_of(module.functions, &Function::uses_statepoints)) return;

  drop_false_attributes(module);
  const LeafCalls leaves(module);
  for (const FunctionId id : module.functions.ids()) {
    Function& function = module.functions[id];
    if (!function.uses_statepoints()) continue;
    const Prepared prepared = prepare(module, function, leaves, warnings);
    if (makes_numbers_of_addresses(format)) {
      tag_untagged_bases(module, function, prepared.calls, format);
    }
    RewriteAccount* account = accounts != nullptr ? &(*accounts)[id] : nullptr;
    if (account != nullptr) {
      *account = start_account(function, prepared, leaves);
      account->has_replaced_step = steps != RewriteSteps{};
    }
    rewrite_function({module, function, steps, account, format}, prepared);
  }
  // Later stages rely on valid SSA, and only our own steps are known to give it.
  if (steps != RewriteSteps{}) verify(module);
}

}  // namespace rootwalk::passes
