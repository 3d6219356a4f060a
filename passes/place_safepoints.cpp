#include <fmt/core.h>

#include <algorithm>

#include "ir/edit.h"
#include "ir/printer.h"
#include "passes/basics/feasible_flow.h"
#include "passes/basics/leaf_calls.h"
#include "passes/place_safepoints.h"
#include "passes/polls/inlining.h"
#include "passes/polls/trip_count.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

const Function& find_poll(const Module& module, GlobalId poll, const Function& needed_by) {
  if (!poll || !module.globals[poll].body) {
    throw Error(module.globals[poll ? poll : needed_by.global].position,
                fmt::format("{} needs polls, but the module does not define `void @{}()`, whose "
                            "body is the poll",
                            global_name(module, needed_by.global), poll_function_name));
  }
  const Global& global = module.globals[poll];
  const Type& signature = module.types[global.type];
  if (signature.element != types::void_type || !signature.members.empty()) {
    throw Error(global.position,
                fmt::format("@{} must take no arguments and return void", poll_function_name));
  }
  const Function& body = module.functions[global.body];
  const auto returns = [&](BlockId block) {
    return body[body.terminator(block)].opcode == Opcode::Return;
  };
  if (std::ranges::none_of(body.layout, returns)) {
    throw Error(global.position, fmt::format("@{} never returns", poll_function_name));
  }
  if (std::ranges::any_of(body.calls,
                          [](const Call& c) { return c.tail == TailMarker::MustTail; })) {
    throw Error(global.position,
                fmt::format("unsupported: a musttail call in @{}", poll_function_name));
  }
  return body;
}

// The entry poll is there to stop recursion, so it may wait until the first call. The later it
// comes, the fewer arguments are still live across it.
PollDecision decide_entry(const Module& module, const Function& function, const Graph& graph) {
  for (BlockId block = entry_block;;) {
    for (const ValueId instruction : function.blocks[block].instructions) {
      if (!function[instruction].is_call()) continue;
      const Intrinsic intrinsic = intrinsic_of(module, function, instruction);
      if (intrinsic == Intrinsic::None || intrinsic == Intrinsic::Deoptimize ||
          function.is_statepoint(instruction) ||
          function.call(instruction).tail == TailMarker::MustTail) {
        return {.block = block, .before = instruction};
      }
    }
    const std::span<const Node> next = graph.successors(block.index);
    if (next.size() != 1 || graph.predecessors(next[0]).size() != 1) {
      return {.block = block, .before = function.terminator(block)};
    }
    block = BlockId{next[0]};
  }
}

// As in LLVM, a statepoint written by hand does not count: its target may be patched away.
ValueId first_polling_call(const LeafCalls& leaves, const Function& function, BlockId block) {
  for (const ValueId instruction : function.blocks[block].instructions) {
    if (leaves.is_safepoint(function, instruction) && !function.is_statepoint(instruction)) {
      return instruction;
    }
  }
  return {};
}

void decide_loops(const Module& module, const Function& function, const Graph& graph,
                  const LeafCalls& leaves, steps::PlacePolls place_polls, PollAccount& decisions) {
  const Loops loops(graph);
  if (loops.size() == 0) return;
  const Dominators dominators(graph);
  const auto bounds = bound_trip_counts(module, function, graph, dominators, loops);

  std::vector<Graph::Edge> edges;
  for (const Node node : loops.order()) {
    for (const Node successor : graph.successors(node)) {
      edges.emplace_back(loops.place(node), loops.place(successor));
    }
  }
  const Groups<std::uint32_t> successors(graph.size(), edges);
  std::vector<steps::PollBlock> blocks;
  std::vector<ValueId> calls;
  for (const Node node : loops.order()) {
    const LoopId loop = loops.innermost(node);
    calls.push_back(first_polling_call(leaves, function, BlockId{node}));
    blocks.push_back({.successors = successors[loops.place(node)],
                      .dominator = node == 0 ? 0 : loops.place(dominators.immediate(node)),
                      .has_safepoint = static_cast<bool>(calls.back()),
                      .heads_short_loop = loop && loops[loop].header == node &&
                                          bounds[loop].most_trips <= UINT32_MAX});
  }

  for (const steps::BackEdge& edge : place_polls(blocks)) {
    PollDecision decision{.block = BlockId{loops.order()[edge.latch]},
                          .header = BlockId{loops.order()[edge.header]}};
    decision.before = function.terminator(decision.block);
    const LoopId loop = loops.innermost(decision.header.index);
    switch (edge.verdict) {
      case steps::BackEdgeVerdict::Poll:
        decision.reason =
            loops[loop].is_irreducible ? PollReason::IrreducibleLoop : PollReason::Loop;
        break;
      case steps::BackEdgeVerdict::ShortLoop:
        decision.reason = PollReason::ShortLoop;
        decision.evidence = bounds[loop].counter;
        decision.most_trips = bounds[loop].most_trips;
        break;
      case steps::BackEdgeVerdict::AlwaysCalls:
        decision.reason = PollReason::AlwaysCalls;
        decision.evidence = calls[edge.calling_block];
        break;
    }
    decisions.push_back(decision);
  }
}

PollAccount decide(const Module& module, const Function& function, const LeafCalls& leaves,
                   steps::PlacePolls place_polls) {
  const Graph graph = feasible_graph(module, function);
  PollAccount decisions{decide_entry(module, function, graph)};
  if (leaves.classify(function.global) == CallKind::MarkedLeaf) {
    decisions[0].reason = PollReason::LeafFunction;
  } else {
    decide_loops(module, function, graph, leaves, place_polls, decisions);
  }
  return decisions;
}

}  // namespace

std::uint32_t place_safepoints(Module& module, PollAccount* account,
                               steps::PlacePolls place_polls) {
  const GlobalId poll = module.find_global(poll_function_name);
  const LeafCalls leaves(module);
  std::uint32_t placed = 0;
  for (const FunctionId id : module.functions.ids()) {
    Function& function = module.functions[id];
    if (!function.uses_statepoints() || function.global == poll) continue;
    remove_unreachable_blocks(function);

    Table<BlockId, ValueId> before(function.blocks.size());
    const std::uint32_t placed_earlier = placed;
    for (PollDecision& decision : decide(module, function, leaves, place_polls)) {
      decision.function = id;
      if (account != nullptr) account->push_back(decision);
      if (decision.is_placed() && !std::exchange(before[decision.block], decision.before)) ++placed;
    }
    if (placed > placed_earlier) inline_polls(function, find_poll(module, poll, function), before);
  }
  return placed;
}

std::string describe(const Module& module, const PollDecision& decision) {
  const Function& function = module.functions[decision.function];
  const auto name = [&](BlockId block) {
    const NameId written = function.blocks[block].name;
    return written ? fmt::format("%{}", module.names[written]) : "an unnamed block";
  };
  const auto edge = [&] {
    return fmt::format("the back edge from {} to {}", name(decision.block), name(decision.header));
  };
  switch (decision.reason) {
    case PollReason::Entry:
      return "A poll on entry, before the first call, return, fork or join, stops any recursion.";
    case PollReason::Loop:
      return fmt::format("A poll on {}: the loop may run long without a call.", edge());
    case PollReason::IrreducibleLoop:
      return fmt::format(
          "A poll on {}: the loop has several entries, and may run long without a call.", edge());
    case PollReason::ShortLoop:
      return fmt::format("No poll on {}: the counter {} allows at most {} trips.", edge(),
                         source_name(module, function, decision.evidence), decision.most_trips);
    case PollReason::AlwaysCalls:
      return fmt::format("No poll on {}: every trip calls {}, which is a safepoint.", edge(),
                         source_name(module, function, function.operands(decision.evidence)[0]));
    case PollReason::LeafFunction:
      return "No polls: the function is marked \"gc-leaf-function\", so it must not collect.";
  }
  return {};
}

}  // namespace rootwalk::passes
