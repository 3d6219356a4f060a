#include "ir/rules/control_flow.h"

#include "ir/fail.h"
#include "ir/graph.h"
#include "ir/printer.h"

namespace rootwalk::ir {
namespace {

// Aggregate constants are not interned, so equal ones can have different ids.
bool are_same(const Module& module, ValueId a, ValueId b) {
  return a == b || (a.is_constant() && b.is_constant() &&
                    print_constant(module, a) == print_constant(module, b));
}

class FlowChecker {
 public:
  FlowChecker(const Module& module, const Function& function)
      : module_(module),
        function_(function),
        graph_(control_flow_graph(function)),
        dominators_(graph_),
        blocks_(function.blocks.size()),
        seen_(function.values.size()) {}

  void check();

 private:
  struct BlockFacts {
    bool is_landing_pad = false;
    std::uint32_t ways_in = 0;  // Reachable edges to it, other than those that loop back.
    // As a predecessor of the phi being checked:
    std::uint32_t unmatched_edges = 0;
    ValueId phi;
    ValueId input;
  };

  std::string name(BlockId block) const { return FunctionPrinter(module_, function_).name(block); }
  void survey(BlockId block);
  void check_edges(BlockId block) const;
  void check_phi(ValueId phi);
  bool reaches_end_of(ValueId definition, BlockId block) const;
  bool is_available(ValueId user, std::size_t operand) const;
  void check_uses(ValueId user) const;

  const Module& module_;
  const Function& function_;
  Graph graph_;
  Dominators dominators_;
  Table<BlockId, BlockFacts> blocks_;
  Table<ValueId, std::uint8_t> seen_;  // Whether the walk through the blocks has passed it.
};

void FlowChecker::survey(BlockId block) {
  bool is_past_phis = false;
  for (const ValueId id : function_.blocks[block].instructions) {
    const Value& value = function_[id];
    if (is_past_phis && value.opcode == Opcode::Phi) {
      fail_at(value.position, "a 'phi' must come before the other instructions of its block");
    }
    if (value.opcode == Opcode::LandingPad) {
      if (is_past_phis) fail_at(value.position, "only phis can come before a 'landingpad'");
      if (block == entry_block) fail_at(value.position, "the entry block cannot be a landing pad");
      blocks_[block].is_landing_pad = true;
    }
    is_past_phis = value.opcode != Opcode::Phi;
  }
  if (!dominators_.is_reachable(block.index)) return;
  for (const Node from : graph_.predecessors(block.index)) {
    blocks_[block].ways_in +=
        dominators_.is_reachable(from) && !dominators_.dominates(block.index, from);
  }
}

void FlowChecker::check_edges(BlockId block) const {
  const Value& terminator = function_[function_.terminator(block)];
  const std::span<const BlockId> targets = function_.successors(block);
  for (std::size_t at = 0; at < targets.size(); ++at) {
    if (targets[at] == entry_block) {
      fail_at(terminator.position, "nothing can branch to the entry block {}", name(entry_block));
    }
    const bool unwinds = terminator.opcode == Opcode::Invoke && at == 1;
    if (unwinds == blocks_[targets[at]].is_landing_pad) continue;
    fail_at(terminator.position, "{} {}", name(targets[at]),
            unwinds ? "is unwound to, so it must start with a 'landingpad'"
                    : "is a landing pad, so only an invoke's unwind edge can lead to it");
  }
}

void FlowChecker::check_phi(ValueId phi) {
  const Value& value = function_[phi];
  const std::span<const Node> predecessors = graph_.predecessors(value.block.index);
  const std::span<const BlockId> sources = function_.targets(phi);
  for (const Node from : predecessors) ++blocks_[BlockId{from}].unmatched_edges;
  for (std::size_t at = 0; at < sources.size(); ++at) {
    BlockFacts& source = blocks_[sources[at]];
    const ValueId input = function_.operands(phi)[at];
    if (source.unmatched_edges-- == 0) {
      fail_at(value.position, "{} has an input from {}, but no edge from there is left for it",
              source_name(module_, function_, phi), name(sources[at]));
    }
    if (source.phi == phi && !are_same(module_, source.input, input)) {
      fail_at(value.position, "{} has two different inputs from {}",
              source_name(module_, function_, phi), name(sources[at]));
    }
    source.phi = phi;
    source.input = input;
  }
  for (const Node from : predecessors) {
    if (blocks_[BlockId{from}].unmatched_edges == 0) continue;
    fail_at(value.position, "{} has no input for the edge from {}",
            source_name(module_, function_, phi), name(BlockId{from}));
  }
}

bool FlowChecker::reaches_end_of(ValueId definition, BlockId block) const {
  const BlockId home = function_[definition].block;
  if (!dominators_.is_reachable(home.index)) return false;
  if (!dominators_.dominates(home.index, block.index)) return false;
  if (function_[definition].opcode != Opcode::Invoke) return true;
  // An invoke's result exists only once its normal edge has been taken.
  const BlockId normal = function_.targets(definition)[0];
  return blocks_[normal].ways_in == 1 && dominators_.immediate(normal.index) == home.index &&
         dominators_.dominates(normal.index, block.index);
}

// Whether an operand has been computed on every path to its use. A phi uses each input on the edge
// that brings it, and code that can't run may use anything.
bool FlowChecker::is_available(ValueId user, std::size_t operand) const {
  const ValueId used = function_.operands(user)[operand];
  if (!used.is_local() || function_.is_parameter(used)) return true;
  const bool is_phi = function_[user].opcode == Opcode::Phi;
  const BlockId place = is_phi ? function_.targets(user)[operand] : function_[user].block;
  if (!dominators_.is_reachable(place.index)) return true;
  if (function_[used].block != place) return reaches_end_of(used, place);
  if (!is_phi) return seen_[used];
  return function_[used].opcode != Opcode::Invoke ||
         function_.targets(used)[0] == function_[user].block;
}

void FlowChecker::check_uses(ValueId user) const {
  const std::span<const ValueId> operands = function_.operands(user);
  for (std::size_t at = 0; at < operands.size(); ++at) {
    if (is_available(user, at)) continue;
    const ValueId used = operands[at];
    const std::string written = source_name(module_, function_, used);
    throw Error(
        {{Severity::Error, function_[user].position,
          fmt::format("the definition of {} does not dominate this use", written)},
         {Severity::Note, function_[used].position,
          fmt::format("{} is defined here, but the use can be reached without it", written)}});
  }
}

void FlowChecker::check() {
  for (const BlockId block : function_.layout) survey(block);
  for (const BlockId block : function_.layout) check_edges(block);
  for (const BlockId block : function_.layout) {
    for (const ValueId id : function_.blocks[block].instructions) {
      if (function_[id].opcode == Opcode::Phi) check_phi(id);
      check_uses(id);
      seen_[id] = true;
    }
  }
}

}  // namespace

void check_control_flow(const Module& module, const Function& function) {
  FlowChecker(module, function).check();
}

}  // namespace rootwalk::ir
