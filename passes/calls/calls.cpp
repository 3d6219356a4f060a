#include "passes/calls/calls.h"

#include <utility>

#include "ir/graph.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

std::vector<CallPairQuery> query_call_pairs(const Module& module, const Summaries& summaries) {
  const AliasMetadata metadata(module);
  std::vector<CallPairQuery> queries;
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = module.functions[id];
    const Loops loops(control_flow_graph(function));
    const ModRef mod_ref(module, summaries, metadata, function, loops);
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

std::uint32_t infer_leaves(Module& module, const CallGraphOptions& options) {
  const CallGraph graph = build_call_graph(CallFacts(module), options);
  // Calls share lists of attributes, so each list is copied once, with the mark added.
  Table<AttributeListId, AttributeListId> with_mark(module.attribute_lists.size());
  std::uint32_t marked = 0;
  for (const CallSite& call : graph.sites) {
    Function& function = module.functions[call.site.function];
    if (is_leaf(call.kind) || call.may_collect || !function.uses_statepoints()) continue;
    AttributeListId& attributes = function.calls[function[call.site.value].call].attributes;
    if (!with_mark[attributes]) {
      AttributeList list = module.attribute_lists[attributes];
      list.function.add(Attribute::GcLeaf);
      with_mark[attributes] = module.attribute_lists.add(std::move(list));
    }
    attributes = with_mark[attributes];
    ++marked;
  }
  return marked;
}

CallsAccount account_for_calls(const Module& module, const CallGraphOptions& options) {
  const CallFacts facts(module);
  CallsAccount account{.module = module,
                       .points_to = facts.points_to(),
                       .graph = build_call_graph(facts, options),
                       .call_pairs = query_call_pairs(module, facts.summaries)};
  Module scratch = module;
  forward_loads(scratch, &account.loads);
  return account;
}

}  // namespace rootwalk::passes
