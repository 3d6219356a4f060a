#include "course/drills/passes/code.h"

#include <fmt/core.h>

#include <memory>
#include <utility>

namespace rootwalk::course::questions {
namespace {

using CodeBlocks = std::vector<CodeBlock>;

constexpr Event define(std::uint32_t reference) { return {Event::Kind::Definition, reference}; }
constexpr Event use_of(std::uint32_t reference) { return {Event::Kind::Use, reference}; }
constexpr Event call;
constexpr Event unwind{.is_on_unwind_edge = true};

std::vector<CodeBlocks> classic_code() {
  // clang-format off
  return {
    // One block: a root; an argument and a result, which are none; two calls in a row.
    {{{define(0), call, use_of(0)}}},
    {{{define(0), use_of(0), call, define(1), use_of(1)}}},
    {{{define(0), call, use_of(0), call, call, use_of(0), call}}},
    // A block that only passes the reference on.
    {{{define(0)}, {1}}, {{call}, {2}}, {{use_of(0)}}},
    // A call on one side of a diamond; a use on one side of a fork.
    {{{define(0)}, {1, 2}}, {{call}, {3}}, {{}, {3}}, {{use_of(0)}}},
    {{{define(0)}, {1, 2}}, {{call}}, {{use_of(0)}}},
    // A use that comes before the call, and again on the next trip.
    {{{define(0)}, {1}}, {{use_of(0)}, {2, 3}}, {{call}, {1}}, {}},
    {{{define(0)}, {1}}, {{use_of(0), call}, {1, 2}}, {}},
    // Each trip has a new reference, so the last trip's is dead.
    {{{}, {1}}, {{call, define(0)}, {2}}, {{call, use_of(0)}, {1, 3}}, {}},
    // An invoke.
    {{{define(0)}, {1, 2}}, {{call, use_of(0)}}, {{unwind, use_of(0)}}},
    // A switch with two cases that lead to one block.
    {{{define(0), call}, {1, 2, 2}}, {{call}, {2}}, {{use_of(0)}}},
  };
  // clang-format on
}

// Whether the block could end in an invoke.
bool has_two_blocks_of_its_own(const CodeBlock& block, const ir::Graph& graph) {
  return block.successors.size() == 2 && graph.predecessors(block.successors[0]).size() == 1 &&
         graph.predecessors(block.successors[1]).size() == 1;
}

CodeBlocks generate_code(Choices& choices) {
  const Edges edges = generate_control_flow(choices);
  CodeBlocks blocks;
  for (const auto& successors : edges) blocks.push_back({{}, successors});
  blocks = renumbered(blocks, &CodeBlock::successors, reverse_postorder(as_graph(edges)));
  const ir::Graph graph = as_graph(edges_of(blocks, &CodeBlock::successors));
  const ir::Dominators dominators(graph);

  blocks[0].events = {define(0)};
  std::uint32_t references = 1;
  Edges defined(blocks.size(), {0});  // On every path to the end of each block.
  for (std::uint32_t number = 0; number < blocks.size(); ++number) {
    CodeBlock& block = blocks[number];
    std::vector<std::uint32_t>& usable = defined[number];
    if (number != 0) usable = defined[dominators.immediate(number)];
    while (choices.chance(60) && block.events.size() <= choices.size()) {
      if (choices.chance(20)) {
        usable.push_back(references);
        block.events.push_back(define(references++));
      } else {
        block.events.push_back(choices.chance(50) ? use_of(usable[choices.below(usable.size())])
                                                  : call);
      }
    }
    if (has_two_blocks_of_its_own(block, graph) && choices.chance(50)) {
      blocks[block.successors[0]].events = {call};
      blocks[block.successors[1]].events = {unwind};
    }
  }
  return blocks;
}

// The last block needs what the first defines. Each block between has a reference of its own.
CodeBlocks straight_code(std::uint32_t length) {
  CodeBlocks blocks = {{{define(0)}, {1}}};
  for (std::uint32_t block = 1; block < length; ++block) {
    blocks.push_back({{define(block), call, use_of(block)}, {block + 1}});
  }
  blocks.push_back({{use_of(0)}});
  return blocks;
}

// Loops within loops. From the innermost, the way to the only use takes every back edge.
CodeBlocks nested_code(std::uint32_t length) {
  CodeBlocks blocks = {{{define(0)}, {1}}, {{use_of(0)}, {2}}};
  for (std::uint32_t block = 2; block < length; ++block) {
    blocks.push_back({{}, {block + 1, block - 1}});
  }
  blocks.push_back({{call}, {length - 1}});
  return blocks;
}

std::string describe(const Event& event) {
  switch (event.kind) {
    case Event::Kind::Definition: return fmt::format("define r{}", event.reference);
    case Event::Kind::Use: return fmt::format("use {} of r{}", event.number, event.reference);
    case Event::Kind::Safepoint: break;
  }
  return fmt::format("safepoint {}{}", event.number,
                     event.is_on_unwind_edge ? ", on an unwind edge" : "");
}

}  // namespace

Code::Code(std::vector<CodeBlock> written)
    : blocks(std::move(written)),
      successors(edges_of(blocks, &CodeBlock::successors)),
      predecessors(turned_round(successors)) {
  for (std::uint32_t number = 0; number < blocks.size(); ++number) {
    steps::FlowBlock block{predecessors[number], successors[number]};
    block.first_safepoint = safepoints_.size();
    block.first_use = uses_.size();
    for (Spot spot{number}; spot.event < blocks[number].events.size(); ++spot.event) {
      Event& event = blocks[number].events[spot.event];
      const steps::FlowPoint here{number, static_cast<std::uint32_t>(safepoints_.size())};
      switch (event.kind) {
        case Event::Kind::Definition:
          references_.push_back({here});
          uses_of_.emplace_back();
          break;
        case Event::Kind::Use:
          event.number = uses_.size();
          uses_.push_back({event.reference, here});
          uses_of_[event.reference].push_back(event.number);
          use_spots.push_back(spot);
          break;
        case Event::Kind::Safepoint:
          event.number = safepoints_.size();
          safepoints_.push_back({event.is_on_unwind_edge});
          safepoint_spots.push_back(spot);
          break;
      }
    }
    block.end_safepoint = safepoints_.size();
    block.end_use = uses_.size();
    flow_blocks_.push_back(block);
  }
  for (std::size_t reference = 0; reference < references_.size(); ++reference) {
    references_[reference].uses = uses_of_[reference];
  }
}

void ask_about_code(const Drilling& drilling, const std::string& activity, Examine examine) {
  const auto question = [&](CodeBlocks blocks) -> Question {
    const auto code = std::make_shared<const Code>(std::move(blocks));
    Sketch sketch{activity + ", where r0 is reference 0", "block", {}, code->successors};
    for (const CodeBlock& block : code->blocks) {
      std::vector<std::string>& lines = sketch.boxes.emplace_back();
      for (const Event& event : block.events) lines.push_back(describe(event));
      lines.push_back(describe_exit(block.successors));
    }
    return {std::move(sketch), [=](const pipeline::Steps& yours) { return examine(*code, yours); }};
  };

  for (const CodeBlocks& blocks : classic_code()) ask(drilling, question(blocks));
  ask_generated(drilling, [&](Choices& choices) { return question(generate_code(choices)); });
  for (const std::uint32_t length : chain_lengths) {
    ask(drilling, question(straight_code(length)));
    ask(drilling, question(nested_code(length)));
  }
}

}  // namespace rootwalk::course::questions
