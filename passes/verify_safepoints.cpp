#include "passes/verify_safepoints.h"

#include <fmt/core.h>

#include "ir/printer.h"
#include "passes/safety/stale_uses.h"

namespace rootwalk::passes {

using namespace ir;

void report_unrelocated_use(const Module& module, const Function& function, const StaleUse& use,
                            Severity severity, Diagnostics& diagnostics) {
  const auto name = [&](ValueId value) { return source_name(module, function, value); };
  const std::string through =
      use.operand == use.left_behind ? "" : fmt::format(" (through {})", name(use.operand));
  diagnostics.push_back(
      {severity, function[use.user].position,
       fmt::format("{} is used{} after the statepoint that calls {}, without being relocated",
                   name(use.left_behind), through, name(function.operands(use.safepoint)[0]))});
  diagnostics.push_back({Severity::Note, function[use.safepoint].position,
                         fmt::format("the object may move here: list {} in \"gc-live\", and from "
                                     "then on use its gc.relocate",
                                     name(use.left_behind))});
}

void verify_safepoints(const Module& module) {
  Diagnostics errors;
  for (const Function& function : module.functions) {
    for (const StaleUse& use : find_unrelocated_uses(module, function)) {
      report_unrelocated_use(module, function, use, Severity::Error, errors);
    }
  }
  if (!errors.empty()) throw Error(std::move(errors));
}

}  // namespace rootwalk::passes
