// The bugs that --sabotage can plant. Most call the right step, and then spoil its answer.
#include <algorithm>
#include <cstdint>
#include <iterator>
#include <vector>

#include "pipeline/pipeline.h"

namespace rootwalk::pipeline {
namespace {

using namespace steps;
using Numbers = std::span<const std::uint32_t>;

// Of all the roots at all of a function's safepoints, one is forgotten.
void drop_a_root(const Flow& flow, Liveness& answer) {
  find_liveness(flow, answer);
  if (!answer.across.empty()) answer.across.pop_back();
}

// One pass from the last block to the first is enough only if there are no loops. A reference whose
// last use is early in a loop seems dead for the rest of it, though the next trip needs it.
void ignore_back_edges(const Flow& flow, Liveness& answer) {
  std::vector<FlowBlock> blocks(flow.blocks.begin(), flow.blocks.end());
  std::vector<std::vector<std::uint32_t>> earlier(blocks.size());
  for (std::uint32_t block = 0; block < blocks.size(); ++block) {
    std::ranges::copy_if(blocks[block].predecessors, std::back_inserter(earlier[block]),
                         [&](std::uint32_t predecessor) { return predecessor < block; });
    blocks[block].predecessors = earlier[block];
  }
  Flow without_loops = flow;
  without_loops.blocks = blocks;
  find_liveness(without_loops, answer);
}

// A pointer into the middle of an object is handed to the collector as if it were an object.
void take_derived_as_base(std::span<const PointerNode> /*nodes*/, std::span<BaseState> states,
                          std::vector<BaseMove>* /*trace*/) {
  for (std::uint32_t node = 0; node < states.size(); ++node) {
    states[node] = {BaseLevel::OneBase, node};
  }
}

// The collector is told of every root and updates it, but the code goes on with what it had.
void skip_reloads(const Flow& flow, const LiveSets& live, Relocations& answer) {
  plan_relocations(flow, live, answer);
  for (Version& version : answer.uses) {
    if (version.kind == VersionKind::Relocated) version = answer.relocates[version.index].before;
  }
}

// An invoke comes back in two places, and only the normal one gets relocates.
void skip_unwind_relocations(const Flow& flow, const LiveSets& live, Relocations& answer) {
  std::vector<Numbers> across(live.across.begin(), live.across.end());
  for (std::uint32_t safepoint = 0; safepoint < across.size(); ++safepoint) {
    if (flow.safepoints[safepoint].is_on_unwind_edge) across[safepoint] = {};
  }
  plan_relocations(flow, {live.live_in, across}, answer);
}

// At the function's fullest statepoint, a slot is given away while a value is still in it.
template <auto assign_slots, class... Helpers>
SlotAssignment share_a_live_slot(const SlotProblem& problem, Helpers... helpers) {
  SlotAssignment answer = assign_slots(problem, helpers...);
  std::span<SlotChoice> fullest;
  for (std::uint32_t statepoint = 0; statepoint < problem.statepoint_count(); ++statepoint) {
    const std::uint32_t first = problem.first_need[statepoint];
    const std::uint32_t count = problem.first_need[statepoint + 1] - first;
    if (count > fullest.size()) fullest = std::span(answer.choices).subspan(first, count);
  }
  if (fullest.empty()) return answer;
  const std::uint32_t taken = fullest.front().slot;
  const std::uint32_t abandoned = fullest.back().slot;
  if (answer.slot_sizes[taken] != answer.slot_sizes[abandoned]) return answer;
  for (SlotChoice& choice : answer.choices) {
    if (choice.slot == abandoned) choice.slot = taken;
  }
  return answer;
}

// Every object is taken to be young still, however long ago it was made.
std::vector<BarrierVerdict> skip_barriers(std::span<const BarrierBlock> blocks,
                                          std::span<const BarrierStore> stores) {
  std::vector<BarrierVerdict> verdicts = place_barriers(blocks, stores);
  std::ranges::replace(verdicts, BarrierVerdict::Barrier, BarrierVerdict::FreshObject);
  return verdicts;
}

constexpr Bug all_bugs[] = {
    {"drop-root", "A live reference is left out of one record",
     [](Steps& wrong) { wrong.rewriting.find_liveness = drop_a_root; }},
    {"skip-reload", "The code keeps using the copy from before the safepoint",
     [](Steps& wrong) { wrong.rewriting.plan_relocations = skip_reloads; }},
    {"share-live-slot", "Two live references get one slot",
     [](Steps& wrong) {
       wrong.selection.assign_fresh_slots = share_a_live_slot<assign_fresh_slots>;
       wrong.selection.assign_pooled_slots = share_a_live_slot<assign_pooled_slots>;
       wrong.selection.assign_home_slots = share_a_live_slot<assign_home_slots>;
     }},
    {"derived-as-base", "An interior pointer is recorded as its own base",
     [](Steps& wrong) { wrong.rewriting.find_bases = take_derived_as_base; }},
    {"skip-unwind-relocation", "A landing pad gets no relocates",
     [](Steps& wrong) { wrong.rewriting.plan_relocations = skip_unwind_relocations; }},
    {"ignore-back-edges", "Liveness doesn't go round loops",
     [](Steps& wrong) { wrong.rewriting.find_liveness = ignore_back_edges; }},
    {"skip-barrier", "A store into an old object gets no write barrier",
     [](Steps& wrong) { wrong.place_barriers = skip_barriers; }},
};

}  // namespace

std::span<const Bug> bugs() { return all_bugs; }

}  // namespace rootwalk::pipeline
