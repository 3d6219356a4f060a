#include "passes/warnings.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "ir/printer.h"
#include "passes/place_safepoints.h"
#include "passes/safety/false_bases.h"
#include "passes/safety/hidden_references.h"
#include "passes/safety/stale_uses.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// What one quick look at a function shows.
struct Suspicions {
  FunctionId function;
  bool has_statepoint = false;
  bool lacks_strategy = false;
  bool doubtful_leaf = false;  // It is, or it calls, a marked leaf that the module may contradict.
  bool has_cast = false;
  bool leaks_interior = false;

  bool needs_inspection() const {
    return lacks_strategy || doubtful_leaf || has_cast || leaks_interior;
  }
};

bool holds_references(const Module& module, const Function& function) {
  return std::ranges::any_of(function.values, [&](const Value& value) {
    return module.types[value.type].holds_references;
  });
}

Suspicions scan(const Module& module, const LeafCalls& leaves, const Summaries& summaries,
                FunctionId id) {
  const Function& function = module.functions[id];
  Suspicions found{id};
  bool has_safepoint = false;
  for (const BlockId block : function.layout) {
    for (const ValueId value : function.blocks[block].instructions) {
      if (!function[value].is_call()) {
        found.has_cast |= hides_reference(module, function, value) ||
                          adopts_plain_pointer(module, function, value);
        continue;
      }
      const CallKind kind = leaves.classify(function, value);
      has_safepoint |= !is_leaf(kind);
      found.has_statepoint |= kind == CallKind::Statepoint;
      const GlobalId callee = direct_callee(module, function, value);
      if (kind == CallKind::MarkedLeaf && callee) {
        found.doubtful_leaf |=
            summaries[callee].collects || leaves.classify(callee) == CallKind::Defined;
      }
    }
  }
  if (has_safepoint && leaves.classify(function.global) == CallKind::MarkedLeaf) {
    found.doubtful_leaf = true;
  } else if (has_safepoint && !function.uses_statepoints()) {
    found.lacks_strategy = holds_references(module, function) &&
                           module.globals[function.global].name != poll_function_name;
  }
  found.leaks_interior = may_leak_interior_pointer(module, leaves, function);
  return found;
}

void warn_of_forgotten_references(const Module& module, const Function& function,
                                  Diagnostics& warnings) {
  Table<ValueId, bool> is_reported(function.values.size());
  for (const StaleUse& use : find_unrelocated_uses(module, function)) {
    if (is_reported[use.left_behind]) continue;
    is_reported[use.left_behind] = true;
    report_unrelocated_use(module, function, use, Severity::Warning, warnings);
  }
}

void warn_of_missing_strategy(Inspection& inspection, FunctionId id) {
  const Module& module = inspection.module();
  const Function& function = module.functions[id];
  std::vector<ValueId> calls;
  for (const ValueId call : inspection.collecting_calls(id)) {
    if (!function.is_statepoint(call)) calls.push_back(call);
  }
  const std::vector<StaleUse> uses = find_stale_uses(module, function, calls);
  if (uses.empty()) return;

  const std::string reference = inspection.name({id, uses[0].left_behind});
  const std::string name = global_name(module, function.global);
  const std::string lack = function.gc.empty() ? "has no `gc` attribute"
                                               : "has a `gc` strategy that uses no statepoints";
  inspection.warn(module.globals[function.global].position,
                  fmt::format("{} {}, so {} is not relocated across the call to {}", name, lack,
                              reference, inspection.callee_name({id, uses[0].safepoint})));
  inspection.note_collection({id, uses[0].safepoint});
  inspection.note(
      {id, uses[0].user},
      fmt::format("{} is used here; mark {} with gc \"statepoint-example\"", reference, name));
}

// A mark on one call may know better than we do what unknown code will do there. So it is doubted
// only if it plainly leads to the collector.
bool is_false_mark(Inspection& inspection, const CallSite& call) {
  constexpr int longest_path = 64;
  const CallGraph& graph = inspection.call_graph();
  if (call.kind != CallKind::MarkedLeaf || call.targets.count != 1) return false;
  GlobalId callee = graph.targets[call.targets][0];
  const Global& global = inspection.module().globals[callee];
  if (global.body &&
      inspection.module().attribute_lists[global.attributes].function.has(Attribute::GcLeaf)) {
    return false;  // Its definition is blamed instead.
  }
  for (int length = 0; length < longest_path && graph.verdicts[callee].next; ++length) {
    callee = graph.verdicts[callee].next;
  }
  return graph.verdicts[callee].reason == CollectReason::Collector;
}

// For each function that collects although calls of it are taken for leaves, one reference that a
// caller loses by it.
std::map<GlobalId, std::pair<FunctionId, StaleUse>> find_victims(Inspection& inspection) {
  const Module& module = inspection.module();
  const CallGraph& graph = inspection.call_graph();
  std::map<GlobalId, std::pair<FunctionId, StaleUse>> victims;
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
      victims.try_emplace(direct_callee(module, function, use.safepoint), id, use);
    }
  }
  return victims;
}

void warn_of_false_leaves(Inspection& inspection, const LeafCalls& leaves) {
  const Module& module = inspection.module();
  const CallGraph& graph = inspection.call_graph();
  std::map<GlobalId, Site> culprits;  // The call that collects, or that bears the false mark.
  for (const CallSite& call : graph.sites) {
    const GlobalId caller = module.functions[call.site.function].global;
    if (call.may_collect && leaves.classify(caller) == CallKind::MarkedLeaf) {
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

void warn_of_casts(Inspection& inspection, std::span<const Suspicions> suspects) {
  const Module& module = inspection.module();
  std::vector<Site> hiders;
  for (const Suspicions& suspect : suspects) {
    const Function& function = module.functions[suspect.function];
    const auto hides = [&](ValueId value) { return hides_reference(module, function, value); };
    for (const ValueId hider : find_instructions(function, hides)) {
      hiders.push_back({suspect.function, hider});
    }
  }
  const std::set<Site> round_trips = warn_of_hidden_references(inspection, hiders);
  for (const Suspicions& suspect : suspects) {
    const Function& function = module.functions[suspect.function];
    const auto adopts = [&](ValueId value) {
      return adopts_plain_pointer(module, function, value) &&
             !round_trips.contains({suspect.function, value});
    };
    warn_of_adopted_pointers(inspection, suspect.function, find_instructions(function, adopts));
  }
}

void find_warnings(const Module& module, Diagnostics& warnings) {
  const LeafCalls leaves(module);
  const Summaries summaries(module);
  std::vector<Suspicions> suspects;
  for (const FunctionId id : module.functions.ids()) {
    const Suspicions found = scan(module, leaves, summaries, id);
    if (found.has_statepoint) warn_of_forgotten_references(module, module.functions[id], warnings);
    if (found.needs_inspection()) suspects.push_back(found);
  }
  if (suspects.empty()) return;

  Inspection inspection(module, warnings);
  for (const Suspicions& suspect : suspects) {
    if (suspect.lacks_strategy) warn_of_missing_strategy(inspection, suspect.function);
    if (suspect.leaks_interior) warn_of_interior_pointers(inspection, suspect.function);
  }
  if (std::ranges::any_of(suspects, &Suspicions::doubtful_leaf)) {
    warn_of_false_leaves(inspection, leaves);
  }
  warn_of_casts(inspection, suspects);
}

}  // namespace

// The warnings come in the order of the source, each with its notes.
void warn_about_stale_references(const Module& module, Diagnostics& warnings) {
  Diagnostics found;
  find_warnings(module, found);
  std::vector<std::pair<Position, std::size_t>> order;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const bool is_note = found[i].severity == Severity::Note;
    order.emplace_back(is_note ? order.back().first : found[i].position, i);
  }
  std::ranges::sort(order);
  for (const auto& [position, index] : order) warnings.push_back(std::move(found[index]));
}

}  // namespace rootwalk::passes
