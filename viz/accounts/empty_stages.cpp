#include "viz/accounts/empty_stages.h"

#include <fmt/core.h>

#include <algorithm>

#include "viz/accounts/records.h"

namespace rootwalk::viz {
namespace {

// Whether the function has a call that was put there by a poll, and that the rewrite never saw.
bool has_late_polls(const ShownFunction& shown) {
  if (std::ranges::none_of(shown.polls(), &passes::PollDecision::is_placed)) return false;
  const ir::Function& function = shown.function;
  for (const ir::ValueId value : function.values.ids()) {
    const bool is_late = value.index >= shown.rewrite.with_bases.values.size();
    if (is_late && function[value].block && function[value].is_call()) return true;
  }
  return false;
}

// A call that would be a safepoint, were it not a guaranteed tail call.
bool collects_in_tail(const passes::CallAccount& call) {
  return call.is_must_tail && !passes::is_leaf(call.kind);
}

}  // namespace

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
  std::string_view reason = "it makes no call that may collect";
  if (has_late_polls(shown)) {
    reason = "its polls were placed after the rewrite, so their calls are no statepoints";
  } else if (std::ranges::any_of(shown.rewrite.calls, collects_in_tail)) {
    reason = "it may collect only in a guaranteed tail call, and its frame is gone by then";
  }
  return fmt::format("{} has no safepoint: {}.", shown.name(), reason);
}

std::string why_no_relocations(const ShownFunction& shown) {
  if (records_in_focus(shown).empty()) return why_no_safepoints(shown);
  if (!shown.was_rewritten()) {
    return fmt::format("There is no gc.relocate: the input has none, and {} was not rewritten.",
                       shown.name());
  }
  return "There is no gc.relocate: no reference is used after a safepoint.";
}

std::string why_no_dags(const ShownFunction& shown) {
  return fmt::format("No DAG was built for {}: the fast selector took every instruction itself.",
                     shown.focus.block ? "this block" : shown.name());
}

}  // namespace rootwalk::viz
