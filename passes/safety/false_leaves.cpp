#include "passes/safety/false_leaves.h"

#include <fmt/core.h>

#include <map>
#include <string>
#include <vector>

#include "ir/printer.h"
#include "passes/safety/stale_uses.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// A mark on one call may know better than we do what unknown code will do there. So it is doubted
// only if it plainly leads to the collector.
bool is_false_mark(Inspection& inspection, const CallSite& call) {
  constexpr int longest_path = 64;
  const CallGraph& graph = inspection.call_graph();
  if (call.kind != CallKind::MarkedLeaf || call.targets.count != 1) return false;
  // LLVM wants the mark on a tail call. By the time that its callee collects, this frame is gone.
  if (inspection.function(call.site.function).call(call.site.value).is_always_jump()) return false;
  GlobalId callee = graph.targets[call.targets][0];
  const bool is_marked_itself = inspection.leaves().classify(callee) == CallKind::MarkedLeaf;
  // Then it is the definition that gets the blame.
  if (is_marked_itself && inspection.module().globals[callee].body) return false;

  for (int length = 0; length < longest_path && graph.verdicts[callee].next; ++length) {
    callee = graph.verdicts[callee].next;
  }
  return graph.verdicts[callee].reason == CollectReason::Collector;
}

struct Victim {
  FunctionId function;
  StaleUse use;
};

// For each function that collects although calls of it are taken for leaves, one reference that a
// caller loses by it.
std::map<GlobalId, Victim> find_victims(Inspection& inspection) {
  const Module& module = inspection.module();
  const CallGraph& graph = inspection.call_graph();
  std::map<GlobalId, Victim> victims;
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = module.functions[id];
    std::vector<ValueId> trusted;
    for (const CallSite& call : graph.calls_in(id)) {
      const GlobalId callee = direct_callee(module, function, call.site.value);
      if (is_leaf(call.kind) && callee && graph.verdicts[callee].reason != CollectReason::Never) {
        trusted.push_back(call.site.value);
      }
    }
    for (const StaleUse& use : find_stale_uses(module, function, trusted)) {
      victims.try_emplace(direct_callee(module, function, use.safepoint), Victim{id, use});
    }
  }
  return victims;
}

}  // namespace

void warn_of_false_leaves(Inspection& inspection) {
  const Module& module = inspection.module();
  const CallGraph& graph = inspection.call_graph();
  std::map<GlobalId, Site> culprits;  // The call that collects, or that bears the false mark.
  for (const CallSite& call : graph.sites) {
    const GlobalId caller = module.functions[call.site.function].global;
    if (call.may_collect && inspection.leaves().classify(caller) == CallKind::MarkedLeaf) {
      culprits.try_emplace(caller, call.site);
    } else if (is_false_mark(inspection, call)) {
      culprits.try_emplace(graph.targets[call.targets][0], call.site);
    }
  }
  if (culprits.empty()) return;

  const auto victims = find_victims(inspection);
  for (const auto& [leaf, call] : culprits) {
    const std::string name = global_name(module, leaf);
    inspection.warn(inspection[call].position,
                    fmt::format("\"gc-leaf-function\" promises that {} does not collect, but {}",
                                name, describe_path(module, graph, leaf)));
    if (const auto victim = victims.find(leaf); victim != victims.end()) {
      const auto& [id, use] = victim->second;
      inspection.note({id, use.user},
                      fmt::format("{} is used here, and was not relocated across the call to {}",
                                  inspection.name({id, use.left_behind}), name));
    }
    inspection.note(call, "remove the mark, or mark the callee too if it never collects");
  }
}

}  // namespace rootwalk::passes
