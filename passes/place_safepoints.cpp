// First this decides where a function needs polls, with the help of steps/poll_placement.h. Then it
// copies the poll's body to those points.
#include "passes/place_safepoints.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "ir/edit.h"
#include "ir/printer.h"
#include "ir/prose.h"
#include "passes/basics/leaf_calls.h"
#include "passes/basics/queries.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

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

// As in LLVM, a statepoint in the input does not count, since its target may be patched away. Nor
// does a call of the C library, which is a safepoint only in case it runs a callback or blocks.
bool is_taken_to_poll(CallKind kind) {
  return !is_leaf(kind) && kind != CallKind::Statepoint && kind != CallKind::Callback &&
         kind != CallKind::Transition;
}

ValueId first_polling_call(const PollRules& rules, const Function& function, BlockId block) {
  for (const ValueId instruction : function.blocks[block].instructions) {
    if (function[instruction].is_call() && rules.leads_to_poll(instruction)) return instruction;
  }
  return {};
}

// The step's view of the blocks. It numbers them by their places in `loops.order()`.
class PollBlocks {
 public:
  PollBlocks(const Module& module, const Function& function, const Graph& graph, const Loops& loops,
             const PollRules& rules)
      : function_(function), loops_(loops), is_for_threads_(rules.is_for_threads) {
    const Dominators dominators(graph);
    bounds_ = is_for_threads_ ? Table<LoopId, TripBound>(loops.size())
                              : bound_trip_counts(module, function, graph, dominators, loops);

    std::vector<Graph::Edge> edges;
    for (const Node node : loops.order()) {
      for (const Node successor : graph.successors(node)) {
        edges.emplace_back(loops.place(node), loops.place(successor));
      }
    }
    successors_.assign(graph.size(), edges);

    for (const Node node : loops.order()) {
      const LoopId loop = loop_headed_by(node);
      calls_.push_back(first_polling_call(rules, function, BlockId{node}));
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
        if (is_for_threads_) decision.reason = PollReason::AnyLoop;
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
  const bool is_for_threads_;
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
  const auto leads_to_poll = [&](ValueId call) {
    return is_taken_to_poll(leaves.classify(function, call));
  };
  decide_back_edges(module, function, {leads_to_poll}, place_polls, decisions);
  return decisions;
}

// The body of the poll. Throws unless there is one that can be copied into `needed_by`.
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

bool is_fixed_alloca(const Function& function, ValueId value) {
  return function[value].opcode == Opcode::Alloca && function[value].block == entry_block &&
         function.operands(value)[0].is_constant();
}

// Copies the poll's body into a function. A block is cut in two where its poll goes. The poll's
// entry block continues the first half, and the second half continues the poll's returning block,
// so a poll of one block adds no blocks.
class Inliner {
 public:
  Inliner(Function& function, const Function& poll)
      : function_(function), poll_(poll), values_(poll.values.size()), blocks_(poll.blocks.size()) {
    for (const BlockId block : poll.layout) {
      if (poll[poll.terminator(block)].opcode == Opcode::Return) returning_.push_back(block);
    }
  }

  // `before` gives, for each block that gets a copy, the instruction that the copy precedes.
  void run(const Table<BlockId, ValueId>& before) {
    if (!function_.personality) function_.personality = poll_.personality;
    const std::vector<BlockId> old_layout = std::exchange(function_.layout, {});
    Table<BlockId, BlockId> last_part(before.size());
    for (const BlockId block : old_layout) {
      function_.layout.push_back(block);
      last_part[block] = before[block] ? inline_before(block, before[block]) : block;
    }
    // A block that was cut in two now leaves from its last part.
    for (const BlockId block : old_layout) {
      for (const ValueId phi : phis_of(function_, block)) {
        for (BlockId& source : function_.targets(phi)) source = last_part[source];
      }
    }
    std::vector<ValueId>& entry = function_.blocks[entry_block].instructions;
    entry.insert(entry.begin(), allocas_.begin(), allocas_.end());
    for (const ValueId alloca : allocas_) function_[alloca].block = entry_block;
  }

 private:
  // Returns the block that now holds `instruction`.
  BlockId inline_before(BlockId block, ValueId instruction) {
    std::vector<ValueId>& first_half = function_.blocks[block].instructions;
    const auto cut = std::ranges::find(first_half, instruction);
    const std::vector<ValueId> second_half(cut, first_half.end());
    first_half.erase(cut, first_half.end());

    place_ = function_[instruction].position;
    const BlockId rest = copy_poll(block);
    for (const ValueId moved : second_half) {
      if (is_fixed_alloca(function_, moved)) {
        allocas_.push_back(moved);
      } else {
        append(function_, rest, moved);
      }
    }
    return rest;
  }

  // Returns the unfinished block in which the function goes on.
  BlockId copy_poll(BlockId start) {
    for (const BlockId block : poll_.layout) {
      blocks_[block] = block == entry_block ? start : add_block(poll_.blocks[block]);
    }
    const std::uint32_t first_copy = function_.values.size();
    for (const BlockId block : poll_.layout) {
      for (const ValueId model : poll_.blocks[block].instructions) {
        if (poll_[model].opcode != Opcode::Return) copy_instruction(model);
      }
    }
    // Only now has every operand and target got its copy.
    for (ValueId copy{first_copy}; copy.index < function_.values.size(); ++copy.index) {
      for (ValueId& operand : function_.operands(copy)) {
        if (operand.is_local()) operand = values_[operand];
      }
      for (BlockId& target : function_.targets(copy)) target = blocks_[target];
    }
    if (returning_.size() == 1) return blocks_[returning_[0]];

    const BlockId rest = add_block(function_.blocks[start]);
    for (const BlockId block : returning_) {
      const Value jump{.opcode = Opcode::Jump, .position = place_};
      append(function_, blocks_[block], function_.create(jump, {}, {&rest, 1}));
    }
    return rest;
  }

  void copy_instruction(ValueId model) {
    Value value = poll_[model];
    value.origin = {};
    value.position = place_;
    value.suffix = Suffix::Poll;
    if (value.is_call()) value.call = function_.calls.add(poll_.call(model));
    values_[model] = function_.create(value, poll_.operands(model), poll_.targets(model));
    if (is_fixed_alloca(poll_, model)) {
      allocas_.push_back(values_[model]);
    } else {
      append(function_, blocks_[value.block], values_[model]);
    }
  }

  BlockId add_block(const Block& model) {
    function_.layout.push_back(function_.blocks.add(
        {.name = model.name, .suffix = Suffix::Poll, .position = model.position}));
    return function_.layout.back();
  }

  Function& function_;
  const Function& poll_;
  std::vector<BlockId> returning_;  // Of the poll.
  Table<ValueId, ValueId> values_;  // Each of the poll's values, in the latest copy.
  Table<BlockId, BlockId> blocks_;
  // Of the instruction that the latest copy precedes. The copy takes it, so that a message or a
  // debugger tells one poll from another.
  Position place_;
  // These go in the entry block, since anywhere else they would grow the frame at run time.
  std::vector<ValueId> allocas_;
};

}  // namespace

void decide_back_edges(const Module& module, const Function& function, const PollRules& rules,
                       steps::PlacePolls place_polls, PollAccount& decisions) {
  const Graph graph = feasible_graph(module, function);
  const Loops loops(graph);
  if (loops.size() == 0) return;
  const PollBlocks blocks(module, function, graph, loops, rules);
  for (const steps::BackEdge& edge : place_polls(blocks.view())) {
    decisions.push_back(blocks.decision_for(edge));
  }
}

std::uint32_t copy_polls(Function& function, const Function& poll,
                         std::span<const PollDecision> decisions) {
  Table<BlockId, ValueId> before(function.blocks.size());
  std::uint32_t placed = 0;
  for (const PollDecision& decision : decisions) {
    if (!decision.is_placed()) continue;
    if (!before[decision.block]) ++placed;  // A latch of two loops gets one poll for both.
    before[decision.block] = decision.before;
  }
  if (placed != 0) Inliner(function, poll).run(before);
  return placed;
}

std::uint32_t place_safepoints(Module& module, PollAccount* account,
                               steps::PlacePolls place_polls) {
  const GlobalId poll = module.find_global(poll_function_name);
  const LeafCalls leaves(module);
  std::uint32_t placed = 0;
  for (const FunctionId id : module.functions.ids()) {
    Function& function = module.functions[id];
    if (!function.uses_statepoints() || function.global == poll) continue;
    remove_unreachable_blocks(function);

    PollAccount decisions = decide(module, function, leaves, place_polls);
    for (PollDecision& decision : decisions) {
      decision.function = id;
      if (account != nullptr) account->push_back(decision);
    }
    if (std::ranges::none_of(decisions, &PollDecision::is_placed)) continue;
    placed += copy_polls(function, find_poll(module, poll, function), decisions);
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
    case PollReason::FirstThing:
      return "The runtime's poll on entry, before anything else, stops any recursion.";
    case PollReason::WayIn:
      return "A call of @rw_safepoint on entry tells the runtime of a thread that comes from "
             "foreign code.";
    case PollReason::AnyLoop:
      return fmt::format("The runtime's poll on {}: other threads may be waiting for this one.",
                         edge());
    case PollReason::ShortLoop:
      return fmt::format("No poll on {}: the counter {} allows at most {} trips.", edge(),
                         source_name(module, function, decision.evidence), decision.most_trips);
    case PollReason::AlwaysCalls: {
      // After the rewrite, the call's id is that of its result, which leads to the statepoint.
      ValueId call = decision.evidence;
      if (function[call].opcode == Opcode::GcResult) call = function.operands(call)[0];
      return fmt::format("No poll on {}: every trip calls {}, which is a safepoint.", edge(),
                         source_name(module, function, function.operands(call)[0]));
    }
    case PollReason::LeafFunction:
      return "No polls: the function is marked \"gc-leaf-function\", so it must not collect.";
    case PollReason::CalledAsLeaf:
      return "No polls for threads: the function may run during a call that is marked "
             "\"gc-leaf-function\".";
    case PollReason::NotRewritten: return "No polls for threads: the function is not rewritten.";
    case PollReason::NoRecursion:
      return "No poll for threads on entry: no thread can arrive here from foreign code, and "
             "the function calls none of the module's, so it can't recurse.";
  }
  return {};
}

}  // namespace rootwalk::passes
