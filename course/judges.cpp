// The judges and coaches of the compiler's steps, in the order of the chapters. Those of the stack
// map's encoder and decoder are in drills.cpp.
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "course/exercises.h"
#include "ir/printer.h"
#include "ir/prose.h"
#include "viz/words.h"

namespace rootwalk::course {

// ---- Judges ----

namespace {

using LiveReferences = std::span<const passes::LiveReference>;

bool contains(LiveReferences set, ir::ValueId reference) {
  return std::ranges::find(set, reference, &passes::LiveReference::reference) != set.end();
}

void compare_live(const ir::Module& module, const ir::Function& function, Position position,
                  std::string_view where, LiveReferences ours, LiveReferences yours) {
  for (const passes::LiveReference& live : ours) {
    if (contains(yours, live.reference)) continue;
    throw Error({{Severity::Error, position,
                  fmt::format("{} is live {}, but your step doesn't say so",
                              source_name(module, function, live.reference), where)},
                 {Severity::Note, function[live.user].position, "a path leads to this use"}});
  }
  for (const passes::LiveReference& live : yours) {
    if (contains(ours, live.reference)) continue;
    fail_at(position,
            "your step says that {} is live {}, but no path leads from there to a use without "
            "passing its definition",
            source_name(module, function, live.reference), where);
  }
}

// Whether the rewrite found the reference's base among the values that were there already.
bool had_a_base(const passes::RewriteAccount& account, ir::ValueId reference) {
  const auto found = std::ranges::find(account.bases, reference, &passes::BaseAccount::reference);
  return found != account.bases.end() && found->base && found->reason != passes::BaseReason::Added;
}

const isel::SlotsAccount& chosen_slots(const pipeline::Work& work, ir::FunctionId function) {
  const isel::Account& account = work.result.functions[function].selection;
  return account.slots[static_cast<std::size_t>(account.policy)];
}

std::size_t count_stores(const isel::SlotsAccount& slots) {
  std::size_t stores = 0;
  for (const auto& statepoint : slots.statepoints) {
    stores += std::ranges::count_if(statepoint.values, isel::is_stored, &isel::PlacedValue::reason);
  }
  return stores;
}

std::string_view reason_for(steps::RecordKind kind) {
  switch (kind) {
    case steps::RecordKind::NoRelocation: return "the collector can't change the value";
    case steps::RecordKind::SpillSlot: return "the value was given a slot";
    case steps::RecordKind::NodeResult: return "it is in a register, and read in the same block";
    case steps::RecordKind::VirtualRegister:
      return "it is in a register, and read in another block";
  }
  return {};
}

// How many calls lead to a function that collects by itself. Nothing if they never get there.
std::optional<std::size_t> calls_to_collection(const passes::CallGraph& graph, ir::GlobalId from) {
  for (std::size_t calls = 0; calls < graph.verdicts.size(); ++calls) {
    const passes::CollectVerdict& verdict = graph.verdicts[from];
    if (verdict.reason == passes::CollectReason::Never) break;
    if (verdict.reason != passes::CollectReason::Calls) return calls;
    from = verdict.next;
  }
  return std::nullopt;
}

}  // namespace

void judge_liveness(const pipeline::Work& ours, const pipeline::Work& yours) {
  const ir::Module& module = ours.result.module;
  for (const ir::FunctionId id : ours.result.rewrites.ids()) {
    const passes::RewriteAccount& right = ours.result.rewrites[id];
    const passes::RewriteAccount& given = yours.result.rewrites[id];
    const ir::Function& function = right.prepared;
    for (std::size_t index = 0; index < right.safepoints.size(); ++index) {
      compare_live(module, function, function[right.safepoints[index].call].position,
                   "across this call", right.safepoints[index].live, given.safepoints[index].live);
    }
    const ir::FunctionPrinter printer(module, function);
    for (const ir::BlockId block : function.layout) {
      const Position position = function[function.terminator(block)].position;
      compare_live(module, function, position, "at the start of " + printer.name(block),
                   right.blocks[block].live_in, given.blocks[block].live_in);
      compare_live(module, function, position, "at the end of " + printer.name(block),
                   right.blocks[block].live_out, given.blocks[block].live_out);
    }
  }
}

void judge_bases(const pipeline::Work& ours, const pipeline::Work& yours) {
  const ir::Module& module = ours.result.module;
  for (const ir::FunctionId id : ours.result.rewrites.ids()) {
    const passes::RewriteAccount& right = ours.result.rewrites[id];
    const passes::RewriteAccount& given = yours.result.rewrites[id];
    if (given.added_bases.size() <= right.added_bases.size()) continue;
    const std::string cost = fmt::format("instructions added for bases: {}, where {} will do",
                                         given.added_bases.size(), right.added_bases.size());
    for (const passes::BaseAccount& base : given.bases) {
      if (base.reason != passes::BaseReason::Added || !base.reference.is_local()) continue;
      if (!had_a_base(right, base.reference)) continue;
      fail_at(right.prepared[base.reference].position,
              "your step has the compiler make a base for {}, which has one already ({})",
              source_name(module, right.prepared, base.reference), cost);
    }
    fail_at(module.globals[right.prepared.global].position, "your step gives up too early ({})",
            cost);
  }
}

void judge_polls(const pipeline::Work& ours, const pipeline::Work& yours) {
  const ir::Module& module = ours.result.parsed;
  for (const passes::PollDecision& right : ours.result.polls) {
    if (!right.header) continue;
    const auto given = std::ranges::find_if(yours.result.polls, [&](const auto& other) {
      return other.function == right.function && other.block == right.block &&
             other.header == right.header;
    });
    const Position position = module.functions[right.function][right.before].position;
    if (given == yours.result.polls.end()) {
      fail_at(position, "this is a back edge, but your step doesn't list it");
    }
    if (given->is_placed() == right.is_placed()) continue;
    if (right.is_placed()) {
      fail_at(
          position,
          "your step puts no poll on this back edge, so the loop can go round and round without "
          "passing a safepoint, while a collection waits");
    }
    throw Error({{Severity::Error, position, "your step puts a needless poll on this back edge"},
                 {Severity::Note, {}, describe(module, right)}});
  }
  if (yours.result.polls.size() != ours.result.polls.size()) {
    throw Error("your step lists an edge that is no back edge, or lists one twice");
  }
}

void judge_stores(const pipeline::Work& ours, const pipeline::Work& yours) {
  const ir::Module& module = ours.result.module;
  for (const ir::FunctionId id : module.functions.ids()) {
    const isel::SlotsAccount& right = chosen_slots(ours, id);
    const isel::SlotsAccount& given = chosen_slots(yours, id);
    if (count_stores(given) <= count_stores(right)) continue;
    const ir::Function& function = module.functions[id];
    for (std::size_t index = 0; index < right.statepoints.size(); ++index) {
      const auto& [call, values] = right.statepoints[index];
      for (std::size_t place = 0; place < values.size(); ++place) {
        if (is_stored(values[place].reason)) continue;
        if (!is_stored(given.statepoints[index].values[place].reason)) continue;
        fail_at(function[call].position,
                "{} is stored before this call, though it could be in a slot already: the function "
                "makes {} stores where {} will do",
                source_name(module, function, values[place].value), count_stores(given),
                count_stores(right));
      }
    }
  }
}

void judge_slots(const pipeline::Work& ours, const pipeline::Work& yours) {
  judge_stores(ours, yours);
  const ir::Module& module = ours.result.module;
  for (const ir::FunctionId id : module.functions.ids()) {
    const std::size_t enough = chosen_slots(ours, id).slot_sizes.size();
    const std::size_t used = chosen_slots(yours, id).slot_sizes.size();
    if (used <= enough) continue;
    fail_at(module.globals[module.functions[id].global].position,
            "your step makes {} slots for this function, where {} will do", used, enough);
  }
}

void judge_records(const pipeline::Work& ours, const pipeline::Work& yours) {
  for (const ir::FunctionId id : ours.result.functions.ids()) {
    const ir::Function& function = ours.result.module.functions[id];
    const auto& given = yours.result.functions[id].selection.relocations;
    for (const isel::RelocationAccount& right : ours.result.functions[id].selection.relocations) {
      const auto same =
          std::ranges::find(given, right.relocate, &isel::RelocationAccount::relocate);
      if (same == given.end() || same->kind == right.kind) continue;
      fail_at(function[right.statepoint].position,
              "your record for {} at this call is '{}', but {}",
              source_name(ours.result.module, function, right.derived), viz::term(same->kind).name,
              reason_for(right.kind));
    }
  }
}

void judge_collecting(const pipeline::Work& ours, const pipeline::Work& yours) {
  const passes::CallsAccount& right = *ours.result.calls;
  const passes::CallGraph& given = yours.result.calls->graph;
  for (std::size_t index = 0; index < given.sites.size(); ++index) {
    const passes::CallSite& call = given.sites[index];
    if (!call.may_collect || right.graph.sites[index].may_collect) continue;
    fail_at(
        right.module.functions[call.site.function][call.site.value].position,
        "your step says that this call may collect, so it keeps its statepoint; but no chain of "
        "calls leads from it to a collection");
  }
  for (const ir::GlobalId global : right.module.globals.ids()) {
    const auto calls = calls_to_collection(given, global);
    if (calls == calls_to_collection(right.graph, global)) continue;
    throw Error({{Severity::Error, right.module.globals[global].position,
                  calls ? "your step's chain of calls from here to a collection is not the shortest"
                        : "following your step's answers from here never reaches a function "
                          "that has collects_itself"},
                 {Severity::Note, {}, describe_path(right.module, right.graph, global)}});
  }
}

// ---- Coaches ----

namespace {

using Mistake = std::optional<std::string>;

// What the wrappers below call. A step is a plain function, so they can't capture it.
struct Pupil {
  pipeline::Steps steps;
  Remark remark;
} pupil;

Mistake find_mistake(const steps::Flow& flow, const steps::Relocations& answer) {
  std::set<std::pair<std::uint32_t, std::uint32_t>> supplied;
  for (const steps::MergeInput& input : answer.merge_inputs) {
    supplied.emplace(input.merge, input.predecessor);
  }
  for (std::uint32_t merge = 0; merge < answer.merges.size(); ++merge) {
    const auto [block, reference] = answer.merges[merge];
    if (block >= flow.blocks.size()) continue;  // The pass itself says so clearly.
    for (const std::uint32_t predecessor : flow.blocks[block].predecessors) {
      if (supplied.contains({merge, predecessor})) continue;
      return fmt::format(
          "merges[{}], of reference {} in block {}, has no MergeInput from block {}{}. A merge "
          "needs one from each predecessor of its block.",
          merge, reference, block, predecessor, predecessor >= block ? ", a loop's latch" : "");
    }
  }
  return std::nullopt;
}

Mistake find_mistake(const steps::SlotProblem& problem, const steps::SlotAssignment& answer) {
  if (answer.choices.size() != problem.needs.size()) {
    return fmt::format("`choices` has {} entries, and must have one for each need, which makes {}.",
                       answer.choices.size(), problem.needs.size());
  }
  for (std::size_t need = 0; need < problem.needs.size(); ++need) {
    const steps::SlotChoice& choice = answer.choices[need];
    const steps::SlotValue& value = problem.values[problem.needs[need]];
    if (choice.slot >= answer.slot_sizes.size()) {
      return fmt::format("choices[{}] names a slot that `add_slot` never made.", need);
    }
    if (answer.slot_sizes[choice.slot] < value.size) {
      return fmt::format("choices[{}] puts a value of {} bytes in a slot of {}.", need, value.size,
                         answer.slot_sizes[choice.slot]);
    }
    if (choice.is_home && !value.may_have_home) {
      return fmt::format(
          "choices[{}] gives a home to a value without `may_have_home`. Such a value needs a new "
          "slot and a store each time.",
          need);
    }
    if (!choice.is_stored && !choice.is_home) {
      return fmt::format(
          "choices[{}] leaves out the store, but doesn't have `is_home`. Only a home is kept up to "
          "date on every path, so mark each choice of one.",
          need);
    }
  }
  return std::nullopt;
}

void plan_relocations_coached(const steps::Flow& flow, const steps::LiveSets& live,
                              steps::Relocations& answer) {
  pupil.steps.rewriting.plan_relocations(flow, live, answer);
  if (const Mistake mistake = find_mistake(flow, answer)) pupil.remark(*mistake);
}

steps::SlotAssignment assign_home_slots_coached(const steps::SlotProblem& problem) {
  steps::SlotAssignment answer = pupil.steps.selection.assign_home_slots(problem);
  if (const Mistake mistake = find_mistake(problem, answer)) pupil.remark(*mistake);
  return answer;
}

}  // namespace

void coach_relocation(pipeline::Steps& yours, Remark remark) {
  pupil = {yours, std::move(remark)};
  yours.rewriting.plan_relocations = plan_relocations_coached;
}

void coach_slot_assignment(pipeline::Steps& yours, Remark remark) {
  pupil = {yours, std::move(remark)};
  yours.selection.assign_home_slots = assign_home_slots_coached;
}

}  // namespace rootwalk::course
