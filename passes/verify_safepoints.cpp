#include "passes/verify_safepoints.h"

#include <utility>

#include "passes/safety/unrelocated_uses.h"

namespace rootwalk::passes {

using namespace ir;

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
