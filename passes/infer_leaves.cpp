#include "passes/infer_leaves.h"

#include <utility>

namespace rootwalk::passes {

using namespace ir;

std::uint32_t infer_leaves(Module& module, const CallGraphOptions& options) {
  const CallGraph graph = build_call_graph(module, nullptr, options);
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

}  // namespace rootwalk::passes
