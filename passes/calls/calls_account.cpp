#include "passes/calls_account.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

std::vector<CallPairQuery> query_call_pairs(const Module& module, const Signatures& signatures) {
  const AliasMetadata metadata(module);
  std::vector<CallPairQuery> queries;
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = module.functions[id];
    const Loops loops(control_flow_graph(function));
    ModRef mod_ref(module, signatures, metadata, function, loops);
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
  const Signatures signatures(module);
  CallsAccount account{module, PointsTo(module, signatures)};
  account.graph = build_call_graph(module, &account.points_to, options);
  Module scratch = module;
  account.counts = forward_loads(scratch, &account.loads);
  account.call_pairs = query_call_pairs(module, signatures);
  return account;
}

}  // namespace rootwalk::passes
