#include "regalloc/intervals.h"

namespace rootwalk::regalloc {

using machine::Opcode;
using machine::Role;

void Intervals::compute(const machine::Function& function, const Flow& flow) {
  lives_.assign(function.virtuals.size());
  spans_.assign(function.blocks.size());
  tallies_.assign(1, {});
  use_list_.clear();
  use_list_.reserve(function.operand_pool.size() + function.value_pool.size());
  Point point = 0;
  for (const ir::Node block : flow.order()) point = number_block(function, BlockId{block}, point);
  uses_.assign(lives_.size(), use_list_);

  ranges_.clear();
  visits_.assign(function.blocks.size(), {});
  for (const VirtualId value : values()) {
    if (!lives_[value].block) continue;
    find_live_blocks(value, flow);
    add_ranges(value);
  }
}

// Notes the block's definitions and uses, counting from `point`. Returns the point after it.
Point Intervals::number_block(const machine::Function& function, BlockId block, Point point) {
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
      use_list_.emplace_back(value.index, Use{point, block.index, role != Role::InSlot});
      if (role == Role::Preserved) {
        lives_[value].is_updated_in_register = function.virtuals[value].is_reference;
      }
    }

    Tally tally = tallies_.back();
    const Opcode opcode = instruction.opcode;
    const bool is_shift = opcode >= Opcode::ShiftLeft && opcode <= Opcode::RotateLeft;
    if (opcode == Opcode::Call && !function.blocks[block].is_cold) ++tally.calls;
    if (info(opcode).clobbers.contains(Register::Rdx)) ++tally.wide_operations;
    if (is_shift && !instruction.has_immediate) ++tally.shifts;
    tallies_.push_back(tally);
    point += points_per_instruction;
  }
  // An edge reads its arguments after the terminator.
  for (const machine::Edge& edge : function.successors(block)) {
    for (const VirtualId argument : function.arguments(edge)) {
      use_list_.emplace_back(argument.index, Use{point - 1, block.index});
    }
  }
  spans_[block].end = point;
  return point;
}

// Lists the blocks in which the value is live, in the order of the line.
void Intervals::find_live_blocks(VirtualId value, const Flow& flow) {
  live_blocks_.clear();
  const auto live_until = [&](ir::Node block, Point end) {
    Visit& visit = visits_[block];
    if (visit.value != value) {
      visit = {value, end};
      live_blocks_.push_back(block);
    }
    visit.end = std::max(visit.end, end);
  };

  live_until(lives_[value].block.index, lives_[value].defined + 1);
  for (const Use& use : uses(value)) live_until(use.block, use.point + 1);
  // It is live into every block found but the first, which defines it. So it is live out of all
  // their predecessors, and those join the list.
  for (std::size_t at = 1; at < live_blocks_.size(); ++at) {
    for (const ir::Node before : flow.graph.predecessors(live_blocks_[at])) {
      if (flow.is_reachable(before)) live_until(before, spans_[BlockId{before}].end);
    }
  }
  std::sort(live_blocks_.begin(), live_blocks_.end(),
            [&](ir::Node a, ir::Node b) { return flow.loops.place(a) < flow.loops.place(b); });
}

// One range for each live block, joined wherever one ends as the next begins.
void Intervals::add_ranges(VirtualId value) {
  Life& life = lives_[value];
  const std::uint32_t first = ranges_.size();
  for (const ir::Node node : live_blocks_) {
    const BlockId block{node};
    const Point begin = block == life.block ? life.defined : spans_[block].begin;
    if (ranges_.size() == first || ranges_.all().back().end != begin) ranges_.push({begin});
    ranges_.all().back().end = visits_[node].end;
  }
  life.ranges = ranges_.since(first);

  for (const LiveRange range : ranges(value)) {
    life.crosses_call |= has_call(range);
    life.unwelcome = life.unwelcome | claimed_in(range);
  }
}

}  // namespace rootwalk::regalloc
