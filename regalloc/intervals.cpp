#include "regalloc/intervals.h"

namespace rootwalk::regalloc {

Intervals::Intervals(const machine::Function& function, const Flow& flow)
    : lives_(function.virtuals.size()), spans_(function.blocks.size()) {
  std::vector<Groups<Use>::Entry> uses;
  uses.reserve(function.operand_pool.size() + function.value_pool.size());
  calls_before_.reserve(function.instruction_pool.size() + 1);
  calls_before_.push_back(0);

  Point point = 0;
  for (const ir::Node node : flow.order()) {
    const BlockId block{node};
    spans_[block].begin = point;
    for (const VirtualId parameter : function.parameters(block)) {
      lives_[parameter] = {.block = block, .defined = point, .is_parameter = true};
    }
    for (const Instruction& instruction : function.instructions(block)) {
      note_instruction(function, instruction, block, point, uses);
      point += points_per_instruction;
    }
    // An edge reads its arguments at the terminator's second point.
    for (const machine::Edge& edge : function.successors(block)) {
      for (const VirtualId argument : function.arguments(edge)) {
        uses.emplace_back(argument.index, Use{point - 1, node});
      }
    }
    spans_[block].end = point;
  }
  uses_.assign(lives_.size(), uses);
  find_ranges(flow);
}

void Intervals::note_instruction(const machine::Function& function, const Instruction& instruction,
                                 BlockId block, Point point,
                                 std::vector<Groups<Use>::Entry>& uses) {
  const OpcodeInfo& row = info(instruction.opcode);
  RegisterSet claimed = row.clobbers;
  for (const auto& [value, role, fixed] : function.operands(instruction)) {
    if (role == Role::Result) {
      lives_[value] = {.block = block, .defined = point + 1};
      continue;
    }
    uses.emplace_back(value.index, Use{point, block.index, role != Role::InSlot});
    if (fixed != no_register) claimed.add(fixed);
    if (role == Role::Preserved) {
      lives_[value].is_updated_in_register = function.virtuals[value].is_reference;
    }
  }

  const bool is_warm_call = instruction.opcode == Opcode::Call && !function.blocks[block].is_cold;
  calls_before_.push_back(calls_before_.back() + (is_warm_call ? 1 : 0));
  if (claimed.empty() || row.has(OpcodeInfo::uses_convention)) return;
  ever_claimed_ = ever_claimed_ | claimed;
  claims_.resize(machine::register_count);
  for (const Register reg : claimed) claims_[number(reg)].push_back(point);
}

void Intervals::find_ranges(const Flow& flow) {
  struct Visit {
    VirtualId value;  // The last one that was found live in the block,
    Point end = 0;    // and up to where.
  };
  std::vector<Visit> visits(spans_.size());
  std::vector<ir::Node> live_blocks;
  live_blocks.reserve(spans_.size());
  ranges_.reserve(lives_.size());

  for (const VirtualId value : values()) {
    Life& life = lives_[value];
    if (!life.block) continue;
    const auto live_until = [&](ir::Node block, Point end) {
      Visit& visit = visits[block];
      if (visit.value != value) {
        visit = {value, end};
        live_blocks.push_back(block);
      }
      visit.end = std::max(visit.end, end);
    };
    live_blocks.clear();
    live_until(life.block.index, life.defined + 1);
    for (const Use& use : uses(value)) live_until(use.block, use.point + 1);
    // It is live into every block found but the first, which defines it. So it is live out of all
    // their predecessors, and those join the list.
    for (std::size_t at = 1; at < live_blocks.size(); ++at) {
      for (const ir::Node before : flow.graph.predecessors(live_blocks[at])) {
        if (flow.is_reachable(before)) live_until(before, spans_[BlockId{before}].end);
      }
    }

    // One range for each live block, along the line, joined wherever one ends as the next begins.
    std::sort(live_blocks.begin(), live_blocks.end(),
              [&](ir::Node a, ir::Node b) { return flow.loops.place(a) < flow.loops.place(b); });
    const std::uint32_t first = ranges_.size();
    for (const ir::Node node : live_blocks) {
      const Point begin = BlockId{node} == life.block ? life.defined : spans_[BlockId{node}].begin;
      if (ranges_.size() == first || ranges_.all().back().end != begin) ranges_.push({begin});
      ranges_.all().back().end = visits[node].end;
    }
    life.ranges = ranges_.since(first);

    for (const LiveRange range : ranges(value)) {
      life.crosses_call |= has_call(range);
      life.unwelcome = life.unwelcome | claimed_in(range);
    }
  }
}

RegisterSet Intervals::claimed_in(LiveRange range) const {
  RegisterSet claimed;
  for (const Register reg : ever_claimed_) {
    const std::vector<Point>& points = claims_[number(reg)];
    const auto first = std::lower_bound(points.begin(), points.end(), range.begin);
    if (first != points.end() && *first + 1 < range.end) claimed.add(reg);
  }
  return claimed;
}

}  // namespace rootwalk::regalloc
