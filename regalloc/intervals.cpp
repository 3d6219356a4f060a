#include "regalloc/intervals.h"

namespace rootwalk::regalloc {
namespace {

// Walks back from a value's uses to its definition.
class RangeFinder {
 public:
  RangeFinder(const Flow& flow, const Intervals& intervals)
      : flow_(flow), intervals_(intervals), visits_(flow.graph.size()) {
    for (const ir::LoopId id : flow.loops.ids()) {
      const ir::Loop& loop = flow.loops[id];
      reducible_.add(loop.is_irreducible ? with_one_way_in(loop.parent) : id);
    }
  }

  // A range for each block or loop that the value is live in, along the line.
  std::span<const LiveRange> find(VirtualId value) {
    const Life& life = intervals_[value];
    value_ = value;
    home_ = life.block.index;
    ranges_.assign(1, {life.defined, life.defined + 1});
    for (const Use& use : intervals_.uses(value)) live_until(use.block, use.point + 1);
    while (!live_in_.empty()) {
      const ir::Node block = live_in_.back();
      live_in_.pop_back();
      for (const ir::Node before : flow_.graph.predecessors(block)) {
        if (flow_.is_reachable(before)) live_until(before, intervals_.span_of(BlockId{before}).end);
      }
    }
    if (ranges_.size() > 1) std::ranges::sort(ranges_, {}, &LiveRange::begin);
    return ranges_;
  }

 private:
  struct Visit {
    VirtualId value;          // The last one that was found live in the block,
    std::uint32_t range = 0;  // and which of its ranges that gave.
  };

  void live_until(ir::Node block, Point end) {
    if (block == home_) {
      ranges_[0].end = std::max(ranges_[0].end, end);
      return;
    }
    if (visits_[block].value != value_) visits_[block] = {value_, add_range(block)};
    LiveRange& range = ranges_[visits_[block].range];
    range.end = std::max(range.end, end);
  }

  // A value that comes into a loop from outside is live throughout, since every block of a loop
  // leads to every other. So the walk takes the loop in one step, and goes on from its header. Each
  // header on the way out is given the same range, so that no nest is climbed twice.
  std::uint32_t add_range(ir::Node block) {
    const Point begin = intervals_.span_of(BlockId{block}).begin;
    LiveRange range{begin, begin};
    headers_.clear();
    for (ir::LoopId loop = with_one_way_in(flow_.loops.innermost(block));
         loop && !flow_.loops.contains(loop, home_) && visits_[block].value != value_;
         loop = with_one_way_in(flow_.loops[loop].parent)) {
      block = headers_.emplace_back(flow_.loops[loop].header);
      range = intervals_.span_of(flow_, loop);
    }
    if (visits_[block].value != value_) {
      visits_[block] = {value_, static_cast<std::uint32_t>(ranges_.size())};
      ranges_.push_back(range);
      live_in_.push_back(block);
    }
    for (const ir::Node header : headers_) visits_[header] = visits_[block];
    return visits_[block].range;
  }

  // The loop itself, or the nearest one around it that is entered only at its header.
  ir::LoopId with_one_way_in(ir::LoopId loop) const { return loop ? reducible_[loop] : loop; }

  const Flow& flow_;
  const Intervals& intervals_;
  std::vector<Visit> visits_;
  Table<ir::LoopId, ir::LoopId> reducible_;
  std::vector<ir::Node> headers_;
  VirtualId value_;
  ir::Node home_ = 0;              // The block that defines it.
  std::vector<LiveRange> ranges_;  // The first is in that block.
  std::vector<ir::Node> live_in_;  // Blocks whose predecessors are still to be visited.
};

}  // namespace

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
  RangeFinder finder(flow, *this);
  ranges_.reserve(lives_.size());
  for (const VirtualId value : values()) {
    Life& life = lives_[value];
    if (!life.block) continue;
    const std::uint32_t first = ranges_.size();
    for (const LiveRange range : finder.find(value)) {
      // Two are joined wherever one ends as the next begins.
      if (ranges_.size() == first || ranges_.all().back().end != range.begin) ranges_.push(range);
      ranges_.all().back().end = range.end;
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
