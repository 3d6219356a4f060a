// The last three decisions about an allocated function: where its slots go in the frame, in what
// order its blocks are emitted, and on which paths the frame is built at all.
//
// The third needs the other two. target/x64/frame.h draws a frame.
#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "ir/bits.h"
#include "regalloc/phases.h"
#include "target/x64/frame.h"

namespace rootwalk::regalloc {

using machine::Edge;
using machine::SlotId;
using machine::SlotKind;
using machine::word_bytes;

// The frame. Two slots of one size share an offset if one is finished with before the other is
// first needed: a value that is spilled in a first loop, say, and one that is spilled in a second.

Extents find_extents(const machine::Function& function, const Flow& flow,
                     const Intervals& intervals) {
  Extents extents(function.frame.slots.size(), {.begin = UINT32_MAX, .end = 0});
  for (const VirtualId value : intervals.values()) {
    const SlotId slot = function.virtuals[value].slot;
    if (!slot || intervals.ranges(value).empty()) continue;
    const auto cover = [&](LiveRange range) {
      extents[slot] = {std::min(extents[slot].begin, range.begin),
                       std::max(extents[slot].end, range.end)};
    };
    cover({intervals.ranges(value).front().begin, intervals.ranges(value).back().end});
    if (!intervals[value].is_parameter) continue;
    // The edges into its block may write it.
    for (const ir::Node before : flow.predecessors(intervals[value].block)) {
      const Point end = intervals.span_of(BlockId{before}).end;
      if (flow.is_reachable(before)) cover({end - 1, end});
    }
  }
  return extents;
}

namespace {

// Gives slots offsets from `top` upward, and the same offset to slots of one size that are never in
// use together. Returns the new top.
std::uint64_t place_shared(machine::Frame& frame, std::span<SlotId> slots, const Extents& extents,
                           std::uint64_t top) {
  std::ranges::sort(slots, {}, [&](SlotId id) { return std::pair(extents[id].begin, id); });
  using Lease = std::pair<Point, std::int32_t>;  // When an offset falls free, and the offset.
  using SoonestFirst = std::priority_queue<Lease, std::vector<Lease>, std::greater<>>;
  std::map<std::uint32_t, SoonestFirst> by_size;
  for (const SlotId id : slots) {
    machine::Slot& slot = frame.slots[id];
    const std::uint32_t size = align_up(slot.size, word_bytes);
    SoonestFirst& leases = by_size[size];
    if (!leases.empty() && leases.top().first <= extents[id].begin) {
      slot.offset = leases.top().second;
      leases.pop();
    } else {
      slot.offset = static_cast<std::int32_t>(top);
      top += size;
    }
    leases.emplace(extents[id].end, slot.offset);
  }
  return top;
}

// The same for slots that each need their own place. The small ones go first.
std::uint64_t place_unshared(machine::Frame& frame, std::span<SlotId> slots, std::uint64_t top) {
  std::ranges::sort(slots, {}, [&](SlotId id) { return std::pair(frame.slots[id].size, id); });
  for (const SlotId id : slots) {
    machine::Slot& slot = frame.slots[id];
    top = align_up(top, slot.alignment);
    slot.offset = static_cast<std::int32_t>(top);
    top += slot.size;
  }
  return top;
}

}  // namespace

void lay_out_frame(machine::Function& function, const Extents& extents, RegisterSet written) {
  machine::Frame& frame = function.frame;
  if (has_frame_pointer(frame)) frame.saved.push_back(machine::frame_pointer);
  if (has_base_pointer(frame)) written.add(machine::base_pointer);
  const RegisterSet pushed_too = frame.also_preserved - saved_floats(frame);
  for (const Register reg : (written & machine::callee_saved) | pushed_too) {
    frame.saved.push_back(reg);
  }

  // A slot can share its offset only if its extent is known. Such slots come first, where an
  // instruction's one-byte offset reaches them.
  std::vector<SlotId> shared;
  std::vector<SlotId> unshared;
  for (const SlotId id : frame.slots.ids()) {
    if (frame.slots[id].kind == SlotKind::Incoming) continue;
    const bool can_share = !extents.empty() && extents[id].end > 0 && !frame.may_resume_twice;
    (can_share ? shared : unshared).push_back(id);
  }
  std::uint64_t top = place_shared(frame, shared, extents, frame.outgoing_bytes);
  top = place_unshared(frame, unshared, top) + kept_bytes(frame);

  // A call needs the stack to be aligned. The return address and the saved registers count.
  const auto is_call = [](const Instruction& instruction) {
    return instruction.opcode == Opcode::Call;
  };
  if (top > 0 || frame.is_dynamic ||
      std::ranges::any_of(function.instruction_pool.all(), is_call)) {
    const std::uint64_t pushed = word_bytes * (frame.saved.size() + 1);
    top = align_up(top + pushed, machine::stack_alignment) - pushed;
  }
  frame.local_bytes = static_cast<std::uint32_t>(top);
}

// The order of the blocks. It is the allocator's line, which keeps each loop together, with the
// cold blocks moved to the end. A block of edge moves goes where it adds no jump to a loop.

namespace {

// Where a block goes: at a place in the allocator's line, or just to one side of it.
struct Rank {
  static constexpr int before = -1, at = 0, after = 1;

  std::uint32_t place = 0;
  int side = at;
  BlockId block;

  auto operator<=>(const Rank&) const = default;
};

// Moves on a back edge fall into the header, and moves on the way out of a loop stay outside it.
// Any others follow the block that they leave.
Rank rank_of_moves(const machine::Function& function, const Flow& flow, BlockId from,
                   BlockId moves) {
  const BlockId to = function.successors(moves)[0].target;
  const ir::LoopId loop = flow.loops.innermost(from.index);
  const bool is_back_edge = flow.place_of(to) <= flow.place_of(from);
  const bool leaves_loop = loop && !flow.loops.contains(loop, to.index);
  if (is_back_edge || leaves_loop) return {flow.place_of(to), Rank::before, moves};
  return {flow.place_of(from), Rank::after, moves};
}

// Only an innermost loop with no calls is short enough for its alignment to matter. It starts at
// the last block of moves before its header, if there is one.
void align_loops(machine::Function& function, const Flow& flow, const Intervals& intervals,
                 const std::vector<Rank>& ranks) {
  for (std::size_t index = 1; index < ranks.size(); ++index) {
    const auto [place, side, header] = ranks[index];
    if (side != Rank::at || function.blocks[header].is_cold) continue;
    const ir::LoopId loop = flow.loop_headed_by(header);
    if (!loop || !flow.loops[loop].is_innermost) continue;
    if (intervals.has_call(intervals.span_of(flow, loop))) continue;
    const Rank& before = ranks[index - 1];
    const bool has_moves = before.place == place && !function.blocks[before.block].is_cold;
    function.blocks[has_moves ? before.block : header].is_aligned = true;
  }
}

}  // namespace

void lay_out_blocks(machine::Function& function, const Flow& flow, const Intervals& intervals) {
  std::vector<Rank> ranks;
  ranks.reserve(function.blocks.size());
  for (const ir::Node node : flow.order()) {
    const BlockId block{node};
    ranks.push_back({flow.place_of(block), Rank::at, block});
    for (const Edge& edge : function.successors(block)) {
      const bool is_added = edge.target.index >= flow.graph.size();
      if (is_added) ranks.push_back(rank_of_moves(function, flow, block, edge.target));
    }
  }
  std::sort(ranks.begin(), ranks.end());

  for (const Rank& rank : ranks) function.layout.push_back(rank.block);
  put_cold_blocks_last(function);
  align_loops(function, flow, intervals, ranks);
}

void put_cold_blocks_last(machine::Function& function) {
  const auto is_cold = [&](BlockId block) { return function.blocks[block].is_cold; };
  std::vector<BlockId> cold;
  std::ranges::copy_if(function.layout, std::back_inserter(cold), is_cold);
  std::erase_if(function.layout, is_cold);
  function.layout.insert(function.layout.end(), cold.begin(), cold.end());
}

// A block that is only there to pass arguments, or to copy a value, is empty if allocation has put
// all those in the right registers already. It is laid out just before the block that it leads to,
// and so needs not even its jump.
void skip_empty_blocks(machine::Function& function) {
  const auto has_no_code = [&](const Instruction& instruction) {
    const std::span<const machine::Operand> operands = function.operands(instruction);
    return instruction.opcode == Opcode::Jump ||
           (instruction.opcode == Opcode::Copy && operands[0].reg == operands[1].reg);
  };
  const auto is_empty = [&](BlockId id) {
    return !function.blocks[id].is_aligned &&
           std::ranges::all_of(function.instructions(id), has_no_code);
  };
  std::vector<Groups<BlockId>::Entry> skipped;
  for (std::size_t place = function.layout.size(); place-- > 1;) {
    const BlockId block = function.layout[place];
    if (!is_empty(block)) continue;
    BlockId target = function.successors(block)[0].target;
    if (function.blocks[target].skips_to) target = function.blocks[target].skips_to;
    if (is_empty(target)) continue;  // They may be an endless loop.
    function.blocks[block].skips_to = target;
    skipped.emplace_back(target.index, block);
  }
  if (skipped.empty()) return;

  const Groups<BlockId> leading_to(function.blocks.size(), skipped);
  for (const BlockId block : std::exchange(function.layout, {})) {
    if (function.blocks[block].skips_to) continue;
    for (const BlockId empty : leading_to[block.index]) function.layout.push_back(empty);
    function.layout.push_back(block);
  }
}

// Where the frame is built. Many functions begin with a test and return at once if it succeeds, as
// in `if (n < 2) return n;`. Such a path needs no frame, so the prologue is put off until the other
// paths leave it. This is called *shrink-wrapping*.

namespace {

// A returning block up to this long is copied, for a path with no frame to return through.
constexpr std::uint32_t most_copied_instructions = 6;

class ShrinkWrapper {
 public:
  explicit ShrinkWrapper(machine::Function& function)
      : function_(function), blocks_(function.blocks.size()) {}

  void run() {
    find_frameless_blocks();
    if (!blocks_[machine::entry_block].is_frameless) {
      begin_with_prologue(machine::entry_block);
      return;
    }

    std::vector<BlockId> layout;
    for (const BlockId block : function_.layout) {
      layout.push_back(block);
      if (blocks_[block].is_frameless) {
        function_.blocks[block].has_frame = false;
        add_blocks_on_edges(block, layout);
      } else if (blocks_[block].is_entered_frameless()) {
        begin_with_prologue(block);
      }
    }
    function_.layout = std::move(layout);
  }

 private:
  struct Facts {
    std::uint32_t ways_in = 0;
    std::uint32_t frameless_ways_in = 0;
    bool is_frameless = false;

    bool is_entered_frameless() const { return frameless_ways_in == ways_in; }
  };

  bool needs_frame(BlockId block) const {
    for (const Instruction& instruction : function_.instructions(block)) {
      const machine::AddressKind address = instruction.address.kind;
      if (instruction.opcode == Opcode::Call || instruction.opcode == Opcode::SaveStack ||
          address == machine::AddressKind::Slot || address == machine::AddressKind::Outgoing) {
        return true;
      }
      if (!(info(instruction.opcode).clobbers & machine::callee_saved).empty()) return true;
      for (const machine::Operand& operand : function_.operands(instruction)) {
        const bool is_in_frame =
            function_.virtuals[operand.value].recipe.kind == machine::Recipe::Kind::Slot;
        if (is_in_frame || machine::callee_saved.contains(operand.reg)) return true;
      }
    }
    return false;
  }

  bool returns(BlockId block) const {
    return info(function_.instructions(block).back().opcode).has(OpcodeInfo::leaves_function);
  }
  bool can_copy(BlockId block) const {
    return returns(block) && function_.instructions(block).size() <= most_copied_instructions &&
           !needs_frame(block);
  }

  // A block can do without a frame if it and all the blocks before it can. That is worth it only if
  // a return can be reached that way. So a walk forward finds the candidates, and a walk backward
  // keeps those that lead to a return.
  void find_frameless_blocks() {
    const machine::Frame& frame = function_.frame;
    if (has_frame_pointer(frame) || frame.tail_room != 0 || frame_size(frame) == 0 ||
        needs_frame(machine::entry_block)) {
      return;
    }
    for (const BlockId block : function_.layout) {
      for (const Edge& edge : function_.successors(block)) ++blocks_[edge.target].ways_in;
    }

    std::vector<BlockId> candidates;
    for (const BlockId block : function_.layout) {
      if (!blocks_[block].is_entered_frameless() || needs_frame(block)) continue;
      candidates.push_back(block);
      for (const Edge& edge : function_.successors(block)) ++blocks_[edge.target].frameless_ways_in;
    }

    const auto leads_to_return = [&](const Edge& edge) {
      return blocks_[edge.target].is_frameless || can_copy(edge.target);
    };
    std::ranges::reverse(candidates);
    for (const BlockId block : candidates) {
      const std::span<const Edge> edges = function_.successors(block);
      blocks_[block].is_frameless = returns(block) || std::ranges::any_of(edges, leads_to_return);
      if (blocks_[block].is_frameless) continue;
      for (const Edge& edge : edges) --blocks_[edge.target].frameless_ways_in;
    }
  }

  void begin_with_prologue(BlockId id) {
    auto& code = function_.instruction_pool;
    machine::Block& block = function_.blocks[id];
    const std::uint32_t first = code.size();
    code.push({.opcode = Opcode::Prologue});
    for (std::uint32_t index = 0; index < block.instructions.count; ++index) {
      code.push(Instruction(code[block.instructions][index]));
    }
    block.instructions = code.since(first);
    block.has_frame = false;
  }

  // An edge from a frameless block to one that other edges enter with a frame needs a block of its
  // own.
  void add_blocks_on_edges(BlockId from, std::vector<BlockId>& layout) {
    const Range edges = function_.blocks[from].successors;
    for (std::uint32_t index = 0; index < edges.count; ++index) {
      const Edge edge = function_.edge_pool[edges][index];
      if (blocks_[edge.target].is_entered_frameless()) continue;
      const Edge redirected = add_block_on(edge);
      function_.edge_pool[edges][index] = redirected;
      layout.push_back(redirected.target);
    }
  }

  // The block is a copy of the target, or a prologue that jumps to it. Returns the edge into it.
  Edge add_block_on(Edge edge) {
    machine::Block added = function_.blocks[edge.target];
    added.has_frame = false;
    added.is_aligned = false;
    if (can_copy(edge.target)) return {function_.blocks.add(added), edge.arguments};

    const std::array code = {Instruction{.opcode = Opcode::Prologue},
                             Instruction{.opcode = Opcode::Jump}};
    added.parameters = {};
    added.instructions = function_.instruction_pool.add(code);
    added.successors = function_.edge_pool.add(std::array{edge});
    return {function_.blocks.add(added)};
  }

  machine::Function& function_;
  Table<BlockId, Facts> blocks_;
};

}  // namespace

void place_prologues(machine::Function& function) { ShrinkWrapper(function).run(); }

}  // namespace rootwalk::regalloc
