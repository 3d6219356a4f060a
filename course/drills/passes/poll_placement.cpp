// The drill of passes/steps/poll_placement.h. The header leaves no choice, so the learner's list
// must be ours. The verdict names the first back edge that differs, and the rule that decides it.
#include "passes/steps/poll_placement.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "course/drills/passes/drills.h"
#include "course/drills/passes/questions.h"

namespace rootwalk::course::questions {
namespace {

using steps::BackEdge, steps::BackEdgeVerdict;

// ---- Inputs ----

struct LoopBlock {
  std::vector<std::uint32_t> successors;
  bool has_safepoint = false;
  bool heads_short_loop = false;
};
using LoopBlocks = std::vector<LoopBlock>;

std::vector<LoopBlocks> classic_loops() {
  constexpr bool calls = true;
  constexpr bool is_short = true;
  // clang-format off
  return {
    // A loop with no call, of two blocks and of one; a short one; a short one that calls.
    {{{1}}, {{2}}, {{1, 3}}, {}},
    {{{1}}, {{2, 1}}, {}},
    {{{1}}, {{2}, !calls, is_short}, {{1, 3}}, {}},
    {{{1}}, {{1, 2}, calls, is_short}, {}},
    // A call in the latch, in the header, before the loop, and on only some trips.
    {{{1}}, {{2, 3}}, {{1}, calls}, {}},
    {{{1}}, {{2, 3}, calls}, {{1}}, {}},
    {{{1}, calls}, {{1, 2}}, {}},
    {{{1}}, {{2, 3}}, {{3}, calls}, {{1, 4}}, {}},
    // Two latches of one loop, and one latch of two loops.
    {{{1}}, {{2, 3}}, {{1}, calls}, {{1, 4}}, {}},
    {{{1}}, {{2}, calls}, {{2, 1, 3}}, {}},
    // A loop with two ways in, so that its header doesn't dominate its latch.
    {{{1, 2}, calls}, {{2}}, {{1, 3}}, {}},
  };
  // clang-format on
}

LoopBlocks generate_loops(Choices& choices) {
  LoopBlocks blocks;
  for (const std::vector<std::uint32_t>& targets : generate_control_flow(choices)) {
    std::vector<std::uint32_t>& successors = blocks.emplace_back().successors;
    for (const std::uint32_t target : targets) {
      if (std::ranges::count(successors, target) == 0) successors.push_back(target);
    }
    blocks.back().has_safepoint = choices.chance(35);
  }
  const ir::Loops loops(as_graph(edges_of(blocks, &LoopBlock::successors)));
  for (const ir::LoopId id : loops.ids()) {
    blocks[loops[id].header].heads_short_loop = !loops[id].is_irreducible && choices.chance(20);
  }
  return renumbered(blocks, &LoopBlock::successors, loops.order());
}

// One loop, whose only call is far above its latch.
LoopBlocks long_loop(std::uint32_t length) {
  LoopBlocks blocks;
  for (std::uint32_t block = 0; block <= length; ++block)
    blocks.push_back({{block + 1}, block == 1});
  blocks.push_back({{1}});
  return blocks;
}

// ---- Judging ----

std::string_view name_of(BackEdgeVerdict verdict) {
  switch (verdict) {
    case BackEdgeVerdict::Poll: return "Poll";
    case BackEdgeVerdict::ShortLoop: return "ShortLoop";
    case BackEdgeVerdict::AlwaysCalls: return "AlwaysCalls";
  }
  return "no verdict";
}

std::string reason_for(const BackEdge& edge) {
  switch (edge.verdict) {
    case BackEdgeVerdict::Poll: break;
    case BackEdgeVerdict::ShortLoop:
      return fmt::format("block {} heads a short loop, and that reason comes first", edge.header);
    case BackEdgeVerdict::AlwaysCalls:
      return fmt::format(
          "block {} is the nearest in the loop that has a safepoint and is on every path to the "
          "latch",
          edge.calling_block);
  }
  return "the loop is not short, and none of its blocks with a safepoint is on every path to the "
         "latch";
}

Finding compare_back_edges(const LoopBlocks& blocks, const std::vector<BackEdge>& right,
                           const std::vector<BackEdge>& given) {
  const auto wrong = [&](const BackEdge& edge, std::string_view what, std::string note = {}) {
    Fault fault{fmt::format("the edge {} -> {} {}", edge.latch, edge.header, what),
                std::move(note)};
    if (edge.latch < blocks.size()) fault.box = edge.latch;
    fault.path = {edge.latch, edge.header};
    return fault;
  };
  const auto count_in = [](const std::vector<BackEdge>& list, const BackEdge& edge) {
    return std::ranges::count_if(list, [&](const BackEdge& other) {
      return other.latch == edge.latch && other.header == edge.header;
    });
  };

  for (const BackEdge& edge : given) {
    if (count_in(right, edge) == 0) return wrong(edge, "is in your list, but is no back edge");
    if (count_in(given, edge) > 1) return wrong(edge, "is in your list twice");
  }
  for (const BackEdge& edge : right) {
    if (count_in(given, edge) == 0) return wrong(edge, "is a back edge, but is not in your list");
  }
  for (std::size_t index = 0; index < right.size(); ++index) {
    const BackEdge& edge = right[index];
    const BackEdge& yours = given[index];
    if (yours.latch != edge.latch || yours.header != edge.header) {
      return wrong(edge, fmt::format("must come before {} -> {}", yours.latch, yours.header),
                   "the list goes by latch, and then in the order of the latch's successors");
    }
    if (yours.verdict != edge.verdict) {
      return wrong(edge,
                   fmt::format("should get {}, but your step says {}", name_of(edge.verdict),
                               name_of(yours.verdict)),
                   reason_for(edge));
    }
    if (edge.verdict == BackEdgeVerdict::AlwaysCalls && yours.calling_block != edge.calling_block) {
      return wrong(edge,
                   fmt::format("has the calling_block {}, but your step says {}",
                               edge.calling_block, yours.calling_block),
                   reason_for(edge));
    }
  }
  return std::nullopt;
}

Question question_about(const LoopBlocks& blocks) {
  Sketch sketch{
      "placing the polls of this function", "block", {}, edges_of(blocks, &LoopBlock::successors)};
  const ir::Dominators dominators(as_graph(sketch.arrows));
  std::vector<std::uint32_t> nearest;
  for (const LoopBlock& block : blocks) {
    std::vector<std::string>& lines = sketch.boxes.emplace_back();
    nearest.push_back(nearest.empty() ? 0 : dominators.immediate(nearest.size()));
    if (nearest.size() > 1) lines.push_back(fmt::format("dominator {}", nearest.back()));
    if (block.heads_short_loop) lines.emplace_back("heads a short loop");
    if (block.has_safepoint) lines.emplace_back("has a safepoint");
    lines.push_back(describe_exit(block.successors));
  }
  return {std::move(sketch), [=](const pipeline::Steps& yours) {
            std::vector<steps::PollBlock> view;
            view.reserve(blocks.size());
            for (const auto& [successors, has_safepoint, heads_short_loop] : blocks) {
              view.push_back({successors, nearest[view.size()], has_safepoint, heads_short_loop});
            }
            return compare_back_edges(blocks, steps::place_polls(view), yours.place_polls(view));
          }};
}

}  // namespace
}  // namespace rootwalk::course::questions

void rootwalk::course::drill_polls(const Drilling& drilling) {
  using namespace questions;
  for (const LoopBlocks& blocks : classic_loops()) ask(drilling, question_about(blocks));
  ask_generated(drilling, [](Choices& choices) { return question_about(generate_loops(choices)); });
  for (const std::uint32_t length : chain_lengths) ask(drilling, question_about(long_loop(length)));
}
