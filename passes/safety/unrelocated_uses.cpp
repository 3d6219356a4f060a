#include "passes/safety/unrelocated_uses.h"

#include <fmt/core.h>

#include <string>

#include "ir/printer.h"
#include "passes/basics/scan.h"

namespace rootwalk::passes {

using namespace ir;

std::vector<StaleUse> find_unrelocated_uses(const Module& module, const Function& function) {
  const auto is_statepoint = [&](ValueId value) { return function.is_statepoint(value); };
  return find_stale_uses(module, function, find_instructions(function, is_statepoint));
}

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

void warn_of_unrelocated_uses(const Module& module, const Function& function,
                              Diagnostics& warnings) {
  Table<ValueId, bool> is_reported(function.values.size());
  for (const StaleUse& use : find_unrelocated_uses(module, function)) {
    if (is_reported[use.left_behind]) continue;
    is_reported[use.left_behind] = true;
    report_unrelocated_use(module, function, use, Severity::Warning, warnings);
  }
}

}  // namespace rootwalk::passes
