// The drill of passes/steps/liveness.h. Only one set of facts is right, so the learner's must be
// ours, in any order. For a fact that is missing, the verdict gives the path to a use.
#include "passes/steps/liveness.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "course/drills/passes/code.h"
#include "course/drills/passes/drills.h"

namespace rootwalk::course::questions {
namespace {

// One of the three lists of an answer.
struct FactList {
  std::vector<steps::LiveFact> steps::Liveness::* facts;
  std::string_view name;
  std::string_view where;  // Completes "r0 is live ... 2".
};

constexpr FactList fact_lists[] = {
    {&steps::Liveness::across, "across", "across safepoint"},
    {&steps::Liveness::live_in, "live_in", "at the start of block"},
    {&steps::Liveness::live_out, "live_out", "at the end of block"},
};

Spot spot_of(const Code& code, const FactList& list, std::uint32_t place) {
  if (list.facts == &steps::Liveness::across) return code.safepoint_spots[place];
  return {place, list.facts == &steps::Liveness::live_in ? 0 : code.blocks[place].events.size()};
}

Fault fault_in_fact(const Code& code, const FactList& list, std::uint32_t place,
                    std::string message) {
  const Spot spot = spot_of(code, list, place);
  Fault fault{.message = std::move(message), .box = spot.block};
  if (list.facts != &steps::Liveness::live_in) fault.line = spot.event;
  return fault;
}

bool has_event(const Code& code, Spot from, Event::Kind kind, std::uint32_t reference) {
  const std::vector<Event>& events = code.blocks[from.block].events;
  return std::any_of(events.begin() + from.event, events.end(),
                     [&](const Event& event) { return event.is(kind, reference); });
}

// The reference must be live there.
Path path_to_use(const Code& code, Spot from, std::uint32_t reference) {
  if (has_event(code, from, Event::Kind::Use, reference)) return {from.block};
  const auto lacks_definition = [&](std::uint32_t block) {
    return !has_event(code, {block}, Event::Kind::Definition, reference);
  };
  const auto needs_it = [&](std::uint32_t block) {
    return lacks_definition(block) && has_event(code, {block}, Event::Kind::Use, reference);
  };
  Path path =
      shortest_path(code.successors, code.successors[from.block], needs_it, lacks_definition);
  path.insert(path.begin(), from.block);
  return path;
}

Finding compare_facts(const Code& code, const FactList& list, const steps::Liveness& right,
                      const steps::Liveness& given) {
  const steps::Flow flow = code.flow();
  const bool is_across = list.facts == &steps::Liveness::across;
  const auto claim = [&](std::uint32_t place, std::uint32_t reference) {
    return fmt::format("r{} is live {} {}", reference, list.where, place);
  };

  std::set<std::pair<std::uint32_t, std::uint32_t>> claimed;
  for (const steps::LiveFact& fact : given.*list.facts) {
    if (fact.place >= (is_across ? flow.safepoints.size() : flow.blocks.size()) ||
        fact.reference >= flow.references.size()) {
      return Fault{fmt::format("your step says that {}, but there is no such {} or reference",
                               claim(fact.place, fact.reference),
                               is_across ? "safepoint" : "block")};
    }
    if (claimed.emplace(fact.place, fact.reference).second) continue;
    return fault_in_fact(
        code, list, fact.place,
        fmt::format("your `{}` says twice that {}", list.name, claim(fact.place, fact.reference)));
  }

  for (const steps::LiveFact& fact : right.*list.facts) {
    if (claimed.erase({fact.place, fact.reference}) != 0) continue;
    Fault fault = fault_in_fact(code, list, fact.place,
                                fmt::format("{}, but your `{}` doesn't say so",
                                            claim(fact.place, fact.reference), list.name));
    fault.path = path_to_use(code, spot_of(code, list, fact.place), fact.reference);
    fault.note = fault.path.size() == 1
                     ? "it is used further down the block"
                     : fmt::format("the path {} leads to a use", in_words(fault.path));
    return fault;
  }

  if (claimed.empty()) return std::nullopt;
  const auto [place, reference] = *claimed.begin();
  Fault fault = fault_in_fact(code, list, place,
                              fmt::format("your step says that {}", claim(place, reference)));
  fault.note = "no path leads from there to a use without passing its definition";
  return fault;
}

Finding examine_liveness(const Code& code, const pipeline::Steps& yours) {
  steps::Liveness right;
  steps::Liveness given;
  steps::find_liveness(code.flow(), right);
  yours.rewriting.find_liveness(code.flow(), given);
  for (const FactList& list : fact_lists) {
    if (Finding fault = compare_facts(code, list, right, given)) return fault;
  }
  return std::nullopt;
}

}  // namespace
}  // namespace rootwalk::course::questions

void rootwalk::course::drill_liveness(const Drilling& drilling) {
  questions::ask_about_code(drilling, "finding what is live in this function",
                            questions::examine_liveness);
}
