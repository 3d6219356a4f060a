#include "viz/accounts/explanations.h"

#include <fmt/core.h>

#include "ir/prose.h"
#include "viz/accounts/machine_names.h"
#include "viz/accounts/terms.h"

namespace rootwalk::viz {

bool is_safepoint(const passes::CallAccount& call) {
  return !passes::is_leaf(call.kind) && !call.is_must_tail;
}

std::string explain(const passes::CallAccount& call) {
  if (call.is_must_tail)
    return "no safepoint, because the frame is gone before a guaranteed tail call";
  return fmt::format("{}, because {}", is_safepoint(call) ? "a safepoint" : "a leaf",
                     term(call.kind).phrase);
}

std::string explain(const ShownFunction& shown, const passes::LiveReference& live) {
  const std::uint32_t line = shown.line(live.user);
  return line ? fmt::format("line {} uses it", line) : "an added instruction uses it";
}

std::string explain(const ShownFunction& shown, const passes::BaseAccount& base) {
  const std::string_view phrase = term(base.reason).phrase;
  if (!base.base || base.base == base.reference) return std::string(phrase);
  return fmt::format("{} {}", phrase, shown.name(base.base));
}

std::string explain(const ShownFunction& shown, const isel::PlacedValue& value) {
  std::string text(term(value.placement).phrase);
  if (value.slot != no_index) text += " " + slot_name(shown, value.slot);
  append(text, term(value.reason).phrase, ": ");
  return text;
}

}  // namespace rootwalk::viz
