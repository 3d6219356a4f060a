#include "passes/calls/call_graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "ir/printer.h"
#include "ir/prose.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// ---- The calls and their targets ----

bool is_pinned(const Module& module, const Call& call) {
  const AttributeList& attributes = module.attribute_lists[call.attributes];
  return call.is_statepoint || call.has_deopt || call.has_transition || attributes.statepoint_id ||
         attributes.patch_bytes;
}

void add_targets(const CallFacts& facts, CallSite& call, Pool<GlobalId>& targets) {
  const Function& function = facts.module.functions[call.site.function];
  const std::uint32_t first = targets.size();
  if (const GlobalId callee = direct_callee(facts.module, function, call.site.value)) {
    targets.push(callee);
  } else {
    const Site pointer{call.site.function, function.operands(call.site.value)[0]};
    for (const ObjectId object : facts.points_to().targets(pointer)) {
      const GlobalId global = facts.points_to().objects()[object].global;
      if (global && facts.module.globals[global].kind == GlobalKind::Function) {
        targets.push(global);
      } else {
        call.has_unknown_target = true;
      }
    }
  }
  call.targets = targets.since(first);
  if (call.targets.count == 0) call.has_unknown_target = true;
}

void add_calls(const CallFacts& facts, FunctionId id, CallGraph& graph) {
  const Function& function = facts.module.functions[id];
  const auto first = static_cast<std::uint32_t>(graph.sites.size());
  for (const BlockId block : function.layout) {
    for (const ValueId value : function.blocks[block].instructions) {
      if (!function[value].is_call()) continue;
      CallSite call{.site = {id, value},
                    .kind = facts.leaves.classify(function, value),
                    .is_pinned = is_pinned(facts.module, function.call(value))};
      if (call.kind == CallKind::Intrinsic) continue;
      add_targets(facts, call, graph.targets);
      graph.sites.push_back(call);
    }
  }
  graph.sites_of.add({first, static_cast<std::uint32_t>(graph.sites.size()) - first});
}

// ---- Each function by itself ----

// Whether a call may collect even if none of its known targets does.
bool collects_anyway(const LeafCalls& leaves, const CallGraph& graph, const CallSite& call) {
  if (is_leaf(call.kind)) return false;
  // By its name `strlen` is a leaf, but a call that is `nobuiltin`, or that gives it a reference
  // for a result, means some other `strlen`.
  const bool is_overruled = call.kind == CallKind::NoBuiltin || call.kind == CallKind::External;
  return call.has_unknown_target || call.is_pinned ||
         (is_overruled && is_leaf(leaves.classify(graph.targets[call.targets][0])));
}

// Such as `pthread_mutex_unlock`, which neither waits nor calls the program.
bool is_quick_thread_function(std::string_view name) {
  const std::string_view family = name.substr(0, name.find('_') + 1);
  return (family == "pthread_" || family == "sem_" || family == "mtx_" || family == "cnd_") &&
         !std::ranges::binary_search(blocking_functions(), name);
}

// Whether a function may collect even if none of its callees does.
CollectVerdict own_verdict(const CallFacts& facts, const CallGraphOptions& options,
                           const CallGraph& graph, GlobalId id) {
  const Global& global = facts.module.globals[id];
  const CallKind kind = facts.leaves.classify(id);
  if (global.kind != GlobalKind::Function) return {};
  if (facts.summaries[id].collects) return {CollectReason::Collector};
  if (options.trusts_library) {
    if (kind == CallKind::Callback && !facts.leaves.registers_callbacks()) return {};
    if (kind == CallKind::External && kernel_use(facts.module, id).depth != 0) return {};
    if (kind == CallKind::External && is_quick_thread_function(global.name)) return {};
  }
  if (!is_leaf(kind)) {
    if (!global.is_defined()) return {CollectReason::Declared};
    if (is_replaceable(global)) return {CollectReason::Replaceable};
    if (options.has_polls && facts.module.functions[global.body].uses_statepoints()) {
      return {CollectReason::Polls};
    }
  }
  if (!global.is_defined()) return {};
  for (const CallSite& call : graph.calls_in(global.body)) {
    if (!collects_anyway(facts.leaves, graph, call)) continue;
    return {call.is_pinned ? CollectReason::PinnedCall : CollectReason::UnknownTarget,
            call.site.value};
  }
  return {};
}

// ---- From callees to callers ----

// Whether the call may collect if its target may. It doesn't if the call or the target is a leaf,
// since a "gc-leaf-function" mark is believed.
bool follows_target(const LeafCalls& leaves, const CallSite& call, GlobalId target) {
  return !is_leaf(call.kind) && !is_leaf(leaves.classify(target));
}

// The step knows each function by the index of its global.
steps::CollectionPaths run_step(const CallFacts& facts, const CallGraph& graph,
                                steps::FindCollecting find_collecting) {
  const Module& module = facts.module;
  std::vector<Groups<std::uint32_t>::Entry> edges;
  for (const CallSite& call : graph.sites) {
    const GlobalId caller = module.functions[call.site.function].global;
    for (const GlobalId target : graph.targets[call.targets]) {
      if (follows_target(facts.leaves, call, target)) {
        edges.emplace_back(caller.index, target.index);
      }
    }
  }
  const Groups<std::uint32_t> callees(module.globals.size(), edges);
  std::vector<steps::Caller> callers;
  callers.reserve(module.globals.size());
  for (const GlobalId global : module.globals.ids()) {
    const bool collects_itself = graph.verdicts[global].reason != CollectReason::Never;
    callers.push_back({callees[global.index], collects_itself});
  }
  steps::CollectionPaths next = find_collecting(callers);
  check_answer(next.size() == module.globals.size(), "may-collect",
               "must give one answer for each function");
  return next;
}

// A function's chain is its callee's with one more call in front. So this follows each chain only
// as far as a function that has been measured, and works back from there.
void measure_chains(Table<GlobalId, CollectVerdict>& verdicts) {
  Table<GlobalId, bool> is_seen(verdicts.size());
  std::vector<GlobalId> callers;
  for (GlobalId function : verdicts.ids()) {
    for (; verdicts[function].next && !is_seen[function]; function = verdicts[function].next) {
      is_seen[function] = true;
      callers.push_back(function);
    }
    for (; !callers.empty(); callers.pop_back()) {
      CollectVerdict& verdict = verdicts[callers.back()];
      const CollectVerdict& rest = verdicts[verdict.next];
      verdict.length = rest.length + 1;
      verdict.last_caller = rest.next ? rest.last_caller : callers.back();
    }
  }
}

std::string_view describe(CollectReason reason) {
  switch (reason) {
    case CollectReason::Never: return "never collects";
    case CollectReason::Calls: return "calls more functions, one of which may collect";
    case CollectReason::Collector: return "runs the collector";
    case CollectReason::Declared: return "is defined elsewhere and may collect";
    case CollectReason::Replaceable:
      return "may be replaced at link time by a function that collects";
    case CollectReason::Polls: return "polls";
    case CollectReason::UnknownTarget: return "makes a call whose target is not known";
    case CollectReason::PinnedCall: return "makes a call that must stay a statepoint";
  }
  return {};
}

}  // namespace

CallGraph build_call_graph(const CallFacts& facts, const CallGraphOptions& options) {
  const Module& module = facts.module;
  CallGraph graph;
  for (const FunctionId function : module.functions.ids()) add_calls(facts, function, graph);
  for (const GlobalId global : module.globals.ids()) {
    graph.verdicts.add(own_verdict(facts, options, graph, global));
  }

  // The step's answer says which calls may collect, and gives a reason to the callers that had
  // none.
  const steps::CollectionPaths next = run_step(facts, graph, options.find_collecting);
  for (CallSite& call : graph.sites) {
    const GlobalId caller = module.functions[call.site.function].global;
    CollectVerdict& verdict = graph.verdicts[caller];
    call.may_collect = collects_anyway(facts.leaves, graph, call);
    for (const GlobalId target : graph.targets[call.targets]) {
      if (!follows_target(facts.leaves, call, target) || !next[target.index]) continue;
      call.may_collect = true;
      if (next[caller.index] == target.index && verdict.reason == CollectReason::Never) {
        verdict = {CollectReason::Calls, call.site.value, target};
      }
    }
  }
  measure_chains(graph.verdicts);
  return graph;
}

std::string describe_path(const Module& module, const CallGraph& graph, GlobalId function) {
  std::string text = global_name(module, function);
  if (const CollectVerdict& verdict = graph.verdicts[function]; verdict.has_long_chain()) {
    function = verdict.last_caller;
    text += fmt::format(" calls {}, which leads through {} more functions to {}, which",
                        global_name(module, verdict.next), verdict.length - 3,
                        global_name(module, function));
  }
  for (std::uint32_t calls = 0;
       calls < CollectVerdict::longest_whole_chain && graph.verdicts[function].next; ++calls) {
    function = graph.verdicts[function].next;
    text += " calls " + global_name(module, function) + ", which";
  }
  return text.append(" ").append(describe(graph.verdicts[function].reason));
}

}  // namespace rootwalk::passes
