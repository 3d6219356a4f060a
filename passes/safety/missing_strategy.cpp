#include "passes/safety/missing_strategy.h"

#include <fmt/core.h>

#include <string>
#include <vector>

#include "ir/printer.h"
#include "passes/safety/stale_uses.h"

namespace rootwalk::passes {

using namespace ir;

void warn_of_missing_strategy(Inspection& inspection, FunctionId id) {
  const Module& module = inspection.module();
  const Function& function = module.functions[id];
  std::vector<ValueId> calls;  // Hand-written statepoints have a warning of their own.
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

}  // namespace rootwalk::passes
