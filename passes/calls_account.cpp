#include "passes/calls_account.h"

#include "ir/loops.h"
#include "passes/calls/mod_ref.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

std::vector<CallPairQuery> query_call_pairs(const Module& module, const Summaries& summaries) {
  const AliasMetadata metadata(module);
  std::vector<CallPairQuery> queries;
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = module.functions[id];
    const Loops loops(control_flow_graph(function));
    ModRef mod_ref(module, summaries, metadata, function, loops);
    for (const Node block : loops.order()) {
      ValueId previous;
      for (const ValueId call : function.blocks[BlockId{block}].instructions) {
        if (!function[call].is_call()) continue;
        if (previous) queries.push_back({id, previous, call, mod_ref.query(previous, call)});
        previous = call;
      }
    }
  }
  return queries;
}

}  // namespace

CallsAccount account_for_calls(const Module& module, const CallGraphOptions& options) {
  const Summaries summaries(module);
  CallsAccount account{module, PointsTo(module, summaries)};
  account.graph = build_call_graph(module, &account.points_to, options);
  Module scratch = module;
  forward_loads(scratch, &account.loads);
  account.call_pairs = query_call_pairs(module, summaries);
  return account;
}

}  // namespace rootwalk::passes
