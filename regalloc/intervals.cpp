#include "regalloc/intervals.h"

namespace rootwalk::regalloc {

using machine::Role;

Flow::Flow(const machine::Function& function)
    : graph(control_flow_graph(function)), dominators(graph), loops(graph) {}

void Intervals::compute(const machine::Function& function, const Flow& flow) {
  lives_.assign(function.virtuals.size());
  spans_.assign(function.blocks.size());
  visits_.assign(function.blocks.size(), {});
  ranges_.clear();
  number(function, flow);
  for (const VirtualId value : lives_.ids()) {
    if (lives_[value].block) find_ranges(value, flow);
  }
}

void Intervals::number(const machine::Function& function, const Flow& flow) {
  use_list_.clear();
  use_list_.reserve(function.operand_pool.size() + function.value_pool.size());
  tallies_.assign(1, {});
  Point point = 0;
  for (const ir::Node node : flow.order()) {
    const BlockId block{node};
    spans_[block].begin = point;
    for (const VirtualId parameter : function.parameters(block)) {
      lives_[parameter] = {.block = block, .defined = point, .is_parameter = true};
    }
    for (const machine::Instruction& instruction : function.instructions(block)) {
      for (const auto& [value, role, reg] : function.operands(instruction)) {
        if (role == Role::Result) {
          lives_[value] = {.block = block, .defined = point + 1};
          continue;
        }
        use_list_.emplace_back(value.index, Use{point, node, role != Role::InSlot});
        if (role == Role::Preserved)
          lives_[value].is_updated_in_register = function.virtuals[value].is_reference;
      }
      Tally tally = tallies_.back();
      const machine::Opcode opcode = instruction.opcode;
      if (opcode == machine::Opcode::Call && !function.blocks[block].is_cold) ++tally.calls;
      if (destroys_rax_and_rdx(opcode)) ++tally.wide_operations;
      if (opcode >= machine::Opcode::ShiftLeft && opcode <= machine::Opcode::RotateLeft &&
          !instruction.has_immediate)
        ++tally.shifts;
      tallies_.push_back(tally);
      point += 2;
    }
    // An edge reads its arguments after the terminator.
    for (const machine::Edge& edge : function.successors(block)) {
      for (const VirtualId argument : function.arguments(edge)) {
        use_list_.emplace_back(argument.index, Use{point - 1, node, true});
      }
    }
    spans_[block].end = point;
  }
  uses_.assign(lives_.size(), use_list_);
}

void Intervals::find_ranges(VirtualId value, const Flow& flow) {
  Life& life = lives_[value];
  const ir::Node home = life.block.index;
  visited_.clear();
  const auto reach = [&](ir::Node block, Point end) {
    Visit& visit = visits_[block];
    if (visit.value != value) {
      visit = {value, end};
      visited_.push_back(block);
    }
    visit.end = std::max(visit.end, end);
  };

  reach(home, life.defined + 1);
  for (const Use& use : uses(value)) reach(use.block, use.point + 1);
  // It is live into every block found but the first, and so out of all that block's predecessors.
  for (std::size_t at = 1; at < visited_.size(); ++at) {
    for (const ir::Node before : flow.graph.predecessors(visited_[at])) {
      if (flow.is_reachable(before)) reach(before, spans_[BlockId{before}].end);
    }
  }

  std::sort(visited_.begin(), visited_.end(),
            [&](ir::Node a, ir::Node b) { return flow.loops.place(a) < flow.loops.place(b); });
  const std::uint32_t first = ranges_.size();
  LiveRange range;
  const auto finish = [&] {
    if (range.end == 0) return;
    ranges_.push(range);
    life.crosses_call |= has_call(range);
    life.unwelcome = life.unwelcome | claimed_in(range);
  };
  for (const ir::Node block : visited_) {
    const Point begin = block == home ? life.defined : spans_[BlockId{block}].begin;
    if (begin != range.end) {
      finish();
      range.begin = begin;
    }
    range.end = visits_[block].end;
  }
  finish();
  life.ranges = ranges_.since(first);
}

}  // namespace rootwalk::regalloc
