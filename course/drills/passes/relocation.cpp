// The drill of passes/steps/relocation.h. Many plans are right, since merges are free. So this
// first checks that the plan is well formed, and then that whatever reads a name gets the latest.
//
// For that it walks backward from the reader, along every path. On passing a merge that it is
// looking for, it looks for that edge's input instead. Each path must then come to the definition
// or relocate that made the name, before any other.
#include "passes/steps/relocation.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "course/drills/passes/code.h"
#include "course/drills/passes/drills.h"
#include "ir/prose.h"
#include "passes/steps/liveness.h"

namespace rootwalk::course::questions {
namespace {

using steps::Version, steps::VersionKind;

class PlanChecker {
 public:
  PlanChecker(const Code& code, const Edges& across, const steps::Relocations& plan)
      : code_(code), flow_(code.flow()), across_(across), plan_(plan) {}

  Finding check() {
    if (Finding fault = check_relocates()) return fault;
    if (Finding fault = check_merges()) return fault;
    if (plan_.uses.size() != flow_.uses.size()) {
      return Fault{fmt::format("there are {}, but your step left {} in `uses`",
                               counted(flow_.uses.size(), "use"), plan_.uses.size())};
    }
    for (const auto& [safepoint, reference, before] : plan_.relocates) {
      const Reader reader{fmt::format("safepoint {} hands the collector", safepoint),
                          code_.safepoint_spots[safepoint], reference};
      if (Finding fault = check_read(reader, before)) return fault;
    }
    for (std::uint32_t use = 0; use < flow_.uses.size(); ++use) {
      const Reader reader{fmt::format("use {} reads", use), code_.use_spots[use],
                          flow_.uses[use].reference};
      if (Finding fault = check_read(reader, plan_.uses[use])) return fault;
    }
    return std::nullopt;
  }

 private:
  // A use, or the `before` of a relocate.
  struct Reader {
    std::string action;
    Spot spot;
    std::uint32_t reference = 0;
  };

  // The walk has come to `spot`, where `name` must be the latest.
  struct Walk {
    Spot spot;
    Version name;
    Path path;        // From the reader, backward.
    std::string how;  // The last merge on the way, in words.
  };

  static Fault fault_at(Spot spot, std::string message, std::string note = {}) {
    return {std::move(message), std::move(note), spot.block, spot.event};
  }

  Finding check_relocates() {
    for (std::uint32_t index = 0; index < plan_.relocates.size(); ++index) {
      const auto& [safepoint, reference, before] = plan_.relocates[index];
      if (safepoint >= across_.size()) {
        return Fault{
            fmt::format("relocates[{}] is at safepoint {}, which doesn't exist", index, safepoint)};
      }
      const Spot spot = code_.safepoint_spots[safepoint];
      if (std::ranges::count(across_[safepoint], reference) == 0) {
        return fault_at(spot, fmt::format("your step relocates r{} at safepoint {}, but it is not "
                                          "live across that",
                                          reference, safepoint));
      }
      if (relocate_at_.try_emplace({safepoint, reference}, index).second) continue;
      return fault_at(
          spot, fmt::format("your step relocates r{} twice at safepoint {}", reference, safepoint));
    }
    for (std::uint32_t safepoint = 0; safepoint < across_.size(); ++safepoint) {
      for (const std::uint32_t reference : across_[safepoint]) {
        if (relocate_at_.contains({safepoint, reference})) continue;
        return fault_at(code_.safepoint_spots[safepoint],
                        fmt::format("r{} is live across safepoint {}, but has no Relocate there",
                                    reference, safepoint));
      }
    }
    return std::nullopt;
  }

  Finding check_merges() {
    for (const auto& [block, reference] : plan_.merges) {
      if (block < flow_.blocks.size() && reference < flow_.references.size()) continue;
      return Fault{fmt::format("your step merges r{} in block {}, but one of them doesn't exist",
                               reference, block)};
    }
    inputs_of_.resize(plan_.merges.size());
    for (const steps::MergeInput& input : plan_.merge_inputs) {
      if (input.merge >= plan_.merges.size() || input.predecessor >= flow_.blocks.size()) {
        return Fault{
            fmt::format("a MergeInput is for merges[{}] and block {}, but one of them "
                        "doesn't exist",
                        input.merge, input.predecessor)};
      }
      inputs_of_[input.merge].push_back(input);
    }
    for (std::uint32_t merge = 0; merge < plan_.merges.size(); ++merge) {
      if (Finding fault = check_inputs(merge)) return fault;
    }
    return std::nullopt;
  }

  Finding check_inputs(std::uint32_t merge) const {
    const auto [block, reference] = plan_.merges[merge];
    const std::string subject =
        fmt::format("merges[{}], of r{} in block {},", merge, reference, block);
    std::map<std::uint32_t, std::pair<std::size_t, std::size_t>> counts;  // Of edges and inputs.
    for (const std::uint32_t from : code_.predecessors[block]) ++counts[from].first;
    for (const steps::MergeInput& input : inputs_of_[merge]) {
      ++counts[input.predecessor].second;
      if (is_in_family(input.version, reference)) continue;
      return Fault{fmt::format("{} has the input {}, which is no name of r{}", subject,
                               index_of(input.version), reference),
                   {},
                   block,
                   {},
                   {input.predecessor, block}};
    }
    for (const auto& [from, count] : counts) {
      if (count.first == count.second) continue;
      return Fault{
          fmt::format("{} has {} from block {}, which has {} to it", subject,
                      counted(count.second, "MergeInput"), from, counted(count.first, "edge")),
          "a merge needs one input for each edge into its block, back edges included",
          block,
          {},
          {from, block}};
    }
    return std::nullopt;
  }

  Finding check_read(const Reader& reader, Version read) {
    if (!is_in_family(read, reader.reference)) {
      return fault_at(reader.spot, fmt::format("{} {}, which is no name of r{}", reader.action,
                                               index_of(read), reader.reference));
    }
    std::vector<Walk> walks = {{reader.spot, read, {reader.spot.block}}};
    for (std::size_t done = 0; done < walks.size(); ++done) {
      const Walk walk = std::move(walks[done]);
      const std::optional<Version> latest = last_made(walk.spot, reader.reference);
      if (!latest) {
        leave_block(walk, reader.reference, walks);
      } else if (key_of(*latest) != key_of(walk.name)) {
        return stale_read(reader, read, walk, *latest);
      }
    }
    return std::nullopt;
  }

  // The last name that the block gives the reference before the spot, merges aside.
  std::optional<Version> last_made(Spot spot, std::uint32_t reference) const {
    while (spot.event-- > 0) {
      const Event& event = code_.blocks[spot.block].events[spot.event];
      if (event.is(Event::Kind::Definition, reference)) return Version{};
      if (event.kind != Event::Kind::Safepoint) continue;
      // A reader lies ahead, so the reference is live here.
      return Version{VersionKind::Relocated, relocate_at_.at({event.number, reference})};
    }
    return std::nullopt;
  }

  void leave_block(const Walk& walk, std::uint32_t reference, std::vector<Walk>& walks) {
    const auto go_to = [&](std::uint32_t from, Version name, std::string how) {
      if (!walked_.emplace(from, reference, key_of(name)).second) return;
      walks.push_back({{from, code_.blocks[from].events.size()}, name, walk.path, std::move(how)});
      walks.back().path.push_back(from);
    };
    const std::uint32_t block = walk.spot.block;
    if (walk.name.kind != VersionKind::Merged || plan_.merges[walk.name.index].block != block) {
      for (const std::uint32_t from : code_.predecessors[block]) go_to(from, walk.name, walk.how);
      return;
    }
    for (const auto& [merge, from, name] : inputs_of_[walk.name.index]) {
      go_to(from, name,
            fmt::format("the input of merges[{}] from block {} is {}", merge, from, name_of(name)));
    }
  }

  Fault stale_read(const Reader& reader, Version read, const Walk& walk, Version latest) const {
    const Path path = backward(walk.path);
    Fault fault = fault_at(
        reader.spot,
        fmt::format("{} {}, but {}the latest name of r{} is {}", reader.action, name_of(read),
                    path.size() == 1 ? "" : fmt::format("on the path {} ", in_words(path)),
                    reader.reference, name_of(latest)),
        walk.how);
    fault.path = path;
    return fault;
  }

  bool is_in_family(Version name, std::uint32_t reference) const {
    const auto is_among = [&](const auto& list) {
      return name.index < list.size() && list[name.index].reference == reference;
    };
    if (name.kind == VersionKind::Relocated) return is_among(plan_.relocates);
    return name.kind == VersionKind::Merged ? is_among(plan_.merges)
                                            : name.kind == VersionKind::Original;
  }

  // An original's index means nothing.
  using NameKey = std::pair<VersionKind, std::uint32_t>;
  static NameKey key_of(Version name) {
    return {name.kind, name.kind == VersionKind::Original ? 0 : name.index};
  }

  static std::string index_of(Version name) {
    return fmt::format("{}[{}]", name.kind == VersionKind::Merged ? "merges" : "relocates",
                       name.index);
  }

  std::string name_of(Version name) const {
    if (name.kind == VersionKind::Original) return "the original";
    return name.kind == VersionKind::Merged
               ? fmt::format("{} (in block {})", index_of(name), plan_.merges[name.index].block)
               : fmt::format("{} (from safepoint {})", index_of(name),
                             plan_.relocates[name.index].safepoint);
  }

  const Code& code_;
  const steps::Flow flow_;
  const Edges& across_;
  const steps::Relocations& plan_;
  // The index of each relocate, by its safepoint and reference.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> relocate_at_;
  std::vector<std::vector<steps::MergeInput>> inputs_of_;
  // The blocks from whose ends a name of a reference has been looked for.
  std::set<std::tuple<std::uint32_t, std::uint32_t, NameKey>> walked_;
};

Edges references_by_place(std::size_t places, const std::vector<steps::LiveFact>& facts) {
  Edges sets(places);
  for (const steps::LiveFact& fact : facts) sets[fact.place].push_back(fact.reference);
  return sets;
}

Finding examine_plan(const Code& code, const pipeline::Steps& yours) {
  const steps::Flow flow = code.flow();
  steps::Liveness facts;
  steps::find_liveness(flow, facts);
  const Edges live_in = references_by_place(flow.blocks.size(), facts.live_in);
  const Edges across = references_by_place(flow.safepoints.size(), facts.across);
  using Spans = std::vector<std::span<const std::uint32_t>>;
  const Spans live_in_spans(live_in.begin(), live_in.end());
  const Spans across_spans(across.begin(), across.end());

  steps::Relocations plan;
  plan.uses.resize(flow.uses.size());
  yours.rewriting.plan_relocations(flow, {live_in_spans, across_spans}, plan);
  return PlanChecker(code, across, plan).check();
}

}  // namespace
}  // namespace rootwalk::course::questions

void rootwalk::course::drill_relocation(const Drilling& drilling) {
  questions::ask_about_code(drilling, "planning the relocations of this function",
                            questions::examine_plan);
}
