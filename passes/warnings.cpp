#include "passes/warnings.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "passes/basics/leaf_calls.h"
#include "passes/basics/scan.h"
#include "passes/calls/summaries.h"
#include "passes/place_safepoints.h"
#include "passes/safety/adopted_pointers.h"
#include "passes/safety/false_leaves.h"
#include "passes/safety/hidden_address.h"
#include "passes/safety/hidden_references.h"
#include "passes/safety/inspection.h"
#include "passes/safety/interior_pointers.h"
#include "passes/safety/missing_strategy.h"
#include "passes/safety/second_return.h"
#include "passes/safety/unrelocated_uses.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// What one quick look at a function shows.
struct Suspicions {
  FunctionId function;
  bool has_statepoint = false;
  bool has_reference_alloca = false;
  bool has_cast = false;           // It hides a reference, or adopts a plain pointer.
  bool has_doubtful_leaf = false;  // It is, or calls, a marked leaf that the module may contradict.
  bool lacks_strategy = false;
  bool leaks_interior = false;
  bool has_second_return = false;  // It is rewritten, and has a call that returns twice.

  // A statepoint can be judged as it is written, unless references pass it in local variables.
  bool needs_inspection() const {
    return (has_statepoint && has_reference_alloca) || has_cast || has_doubtful_leaf ||
           lacks_strategy || leaks_interior || has_second_return;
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
      if (function[value].opcode == Opcode::Alloca) {
        found.has_reference_alloca |= module.types[function[value].element_type].holds_references;
      } else if (!function[value].is_call()) {
        found.has_cast |= hides_reference(module, function, value) ||
                          adopts_plain_pointer(module, function, value);
      } else {
        const CallKind kind = leaves.classify(function, value);
        has_safepoint |= !is_leaf(kind);
        found.has_statepoint |= kind == CallKind::Statepoint;
        found.has_second_return |=
            returns_twice(module, function, value) && function.uses_statepoints();
        const GlobalId callee = direct_callee(module, function, value);
        if (kind != CallKind::MarkedLeaf || !callee) continue;
        found.has_doubtful_leaf |=
            summaries[callee].collects || leaves.classify(callee) == CallKind::Defined;
      }
    }
  }
  if (has_safepoint && leaves.classify(function.global) == CallKind::MarkedLeaf) {
    found.has_doubtful_leaf = true;
  } else if (has_safepoint && !function.uses_statepoints()) {
    // The poll's body runs only as a copy inside other functions.
    found.lacks_strategy = holds_references(module, function) &&
                           module.globals[function.global].name != poll_function_name;
  }
  found.leaks_interior = may_leak_interior_pointer(module, leaves, function);
  return found;
}

void warn_of_statepoints(const Module& module, FunctionId id, Diagnostics& warnings) {
  warn_of_unrelocated_uses(module, module.functions[id], warnings);
  warn_of_interior_bases(module, module.functions[id], warnings);
}

// A cast that turns a hidden address back into a reference adopts nothing, so the hidden addresses
// are followed first.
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
    if (found.needs_inspection()) {
      suspects.push_back(found);
    } else if (found.has_statepoint) {
      warn_of_statepoints(module, id, warnings);
    }
  }
  if (suspects.empty()) return;

  Inspection inspection(module, warnings);
  for (const Suspicions& suspect : suspects) {
    const FunctionId id = suspect.function;
    if (suspect.has_statepoint) warn_of_statepoints(inspection.module(), id, warnings);
    if (suspect.lacks_strategy) warn_of_missing_strategy(inspection, id);
    if (suspect.leaks_interior) warn_of_leaked_interior_pointers(inspection, id);
    if (suspect.has_second_return) warn_of_second_returns(inspection, id);
  }
  if (std::ranges::any_of(suspects, &Suspicions::has_doubtful_leaf)) {
    warn_of_false_leaves(inspection);
  }
  warn_of_casts(inspection, suspects);
}

}  // namespace

// The warnings come in the order of the source, each with its notes.
void warn_about_stale_references(const Module& module, Diagnostics& warnings) {
  Diagnostics found;
  find_warnings(module, found);
  // A note is sorted by the position of its warning.
  std::vector<std::pair<Position, std::size_t>> order;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const bool is_note = found[i].severity == Severity::Note;
    order.emplace_back(is_note ? order.back().first : found[i].position, i);
  }
  std::ranges::sort(order);
  Diagnostics errors;
  bool is_error = false;
  for (const auto& [position, index] : order) {
    if (found[index].severity != Severity::Note)
      is_error = found[index].severity == Severity::Error;
    (is_error ? errors : warnings).push_back(std::move(found[index]));
  }
  if (!errors.empty()) throw Error(std::move(errors));
}

}  // namespace rootwalk::passes
