#include "passes/place_safepoints.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "ir/edit.h"
#include "ir/fail.h"
#include "ir/printer.h"
#include "passes/basics/check_answer.h"
#include "passes/basics/leaf_calls.h"
#include "passes/basics/queries.h"
#include "passes/polls/inlining.h"
#include "passes/polls/trip_count.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// The poll's body, once it is known to be one that can be copied.
const Function& find_poll(const Module& module, GlobalId poll, const Function& needed_by) {
  const Position position = module.globals[poll ? poll : needed_by.global].position;
  if (!poll || !module.globals[poll].body) {
    fail_at(position,
            "{} needs polls, but the module does not define `void @{}()`, whose body is the poll",
            global_name(module, needed_by.global), poll_function_name);
  }
  const Type& signature = module.types[module.globals[poll].type];
  if (signature.element != types::void_type || !signature.members.empty()) {
    fail_at(position, "@{} must take no arguments and return void", poll_function_name);
  }
  const Function& body = module.functions[module.globals[poll].body];
  if (!has_instruction(body, Opcode::Return)) {
    fail_at(position, "@{} never returns", poll_function_name);
  }
  const auto is_must_tail = [](const Call& call) { return call.is_always_jump(); };
  if (std::ranges::any_of(body.calls, is_must_tail)) {
    fail_at(position, "unsupported: a musttail call in @{}", poll_function_name);
  }
  return body;
}

// Whether an instruction is a call that the entry poll must come before.
bool needs_poll_first(const Module& module, const Function& function, ValueId instruction) {
  if (!function[instruction].is_call()) return false;
  const Intrinsic intrinsic = intrinsic_of(module, function, instruction);
  return intrinsic == Intrinsic::None || intrinsic == Intrinsic::Deoptimize ||
         function.is_statepoint(instruction) || function.call(instruction).is_always_jump();
}

// The entry poll is there to stop recursion, so it may wait until the first call. The later it
// comes, the fewer arguments are still live across it.
PollDecision decide_entry(const Module& module, const Function& function, const Graph& graph) {
  for (BlockId block = entry_block;;) {
    for (const ValueId instruction : function.blocks[block].instructions) {
      if (needs_poll_first(module, function, instruction)) {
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
    if (!leaves.is_safepoint(function, instruction)) continue;
    const CallKind kind = leaves.classify(function, instruction);
    if (kind != CallKind::Statepoint && kind != CallKind::Callback) {
      return instruction;
    }
  }
  return {};
}

// The step's view of the blocks. It numbers them by their places in `loops.order()`.
class PollBlocks {
 public:
  PollBlocks(const Module& module, const Function& function, const Graph& graph, const Loops& loops,
             const LeafCalls& leaves)
      : function_(function), loops_(loops) {
    const Dominators dominators(graph);
    bounds_ = bound_trip_counts(module, function, graph, dominators, loops);

    std::vector<Graph::Edge> edges;
    for (const Node node : loops.order()) {
      for (const Node successor : graph.successors(node)) {
        edges.emplace_back(loops.place(node), loops.place(successor));
      }
    }
    successors_.assign(graph.size(), edges);

    for (const Node node : loops.order()) {
      const LoopId loop = loop_headed_by(node);
      calls_.push_back(first_polling_call(leaves, function, BlockId{node}));
      blocks_.push_back({.successors = successors_[loops.place(node)],
                         .dominator = node == 0 ? 0 : loops.place(dominators.immediate(node)),
                         .has_safepoint = static_cast<bool>(calls_.back()),
                         .heads_short_loop = loop && bounds_[loop].most_trips <= UINT32_MAX});
    }
  }

  std::span<const steps::PollBlock> view() const { return blocks_; }

  // The step's verdict, in terms of the function.
  PollDecision decision_for(const steps::BackEdge& edge) const {
    const auto check_block = [&](std::uint32_t block) {
      check_answer(block < blocks_.size(), "poll", "named a block that doesn't exist");
    };
    check_block(edge.latch);
    check_block(edge.header);
    const BlockId latch{loops_.order()[edge.latch]};
    const BlockId header{loops_.order()[edge.header]};
    const LoopId loop = loop_headed_by(header.index);
    check_answer(static_cast<bool>(loop), "poll", "named a header that no back edge leads to");

    PollDecision decision{.block = latch, .before = function_.terminator(latch), .header = header};
    switch (edge.verdict) {
      case steps::BackEdgeVerdict::Poll:
        decision.reason =
            loops_[loop].is_irreducible ? PollReason::IrreducibleLoop : PollReason::Loop;
        break;
      case steps::BackEdgeVerdict::ShortLoop:
        decision.reason = PollReason::ShortLoop;
        decision.evidence = bounds_[loop].counter;
        decision.most_trips = bounds_[loop].most_trips;
        break;
      case steps::BackEdgeVerdict::AlwaysCalls:
        check_block(edge.calling_block);
        decision.reason = PollReason::AlwaysCalls;
        decision.evidence = calls_[edge.calling_block];
        break;
    }
    return decision;
  }

 private:
  LoopId loop_headed_by(Node node) const {
    const LoopId loop = loops_.innermost(node);
    return loop && loops_[loop].header == node ? loop : LoopId{};
  }

  const Function& function_;
  const Loops& loops_;
  Table<LoopId, TripBound> bounds_;
  Groups<std::uint32_t> successors_;
  std::vector<ValueId> calls_;  // Each block's first that polls.
  std::vector<steps::PollBlock> blocks_;
};

PollAccount decide(const Module& module, const Function& function, const LeafCalls& leaves,
                   steps::PlacePolls place_polls) {
  const Graph graph = feasible_graph(module, function);
  PollAccount decisions{decide_entry(module, function, graph)};
  if (leaves.classify(function.global) == CallKind::MarkedLeaf) {
    decisions[0].reason = PollReason::LeafFunction;
    return decisions;
  }
  const Loops loops(graph);
  if (loops.size() == 0) return decisions;

  const PollBlocks blocks(module, function, graph, loops, leaves);
  for (const steps::BackEdge& edge : place_polls(blocks.view())) {
    decisions.push_back(blocks.decision_for(edge));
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
      if (!decision.is_placed()) continue;
      if (!before[decision.block]) ++placed;  // A latch of two loops gets one poll for both.
      before[decision.block] = decision.before;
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
