#include "viz/accounts/empty_stages.h"

#include <fmt/core.h>

#include "viz/accounts/records.h"

namespace rootwalk::viz {

std::string why_not_rewritten(const ShownFunction& shown) {
  if (shown.function.uses_statepoints()) {
    return "The rewrite-statepoints pass did not run, so no call became a statepoint.";
  }
  return fmt::format(R"({} is not marked gc "statepoint-example", so the rewrite leaves it alone.)",
                     shown.name());
}

std::string why_no_safepoints(const ShownFunction& shown) {
  if (shown.focus.block) return "There is no safepoint in this block.";
  if (!shown.was_rewritten()) return why_not_rewritten(shown);
  return fmt::format("{} has no safepoint: it makes no call that may collect.", shown.name());
}

std::string why_no_relocations(const ShownFunction& shown) {
  if (records_in_focus(shown).empty()) return why_no_safepoints(shown);
  return "There is no gc.relocate: no reference is used after a safepoint.";
}

std::string why_no_dags(const ShownFunction& shown) {
  return fmt::format("No DAG was built for {}: the fast selector took every instruction itself.",
                     shown.focus.block ? "this block" : shown.name());
}

}  // namespace rootwalk::viz
