#include "regalloc/frame_layout.h"

#include <algorithm>
#include <functional>
#include <map>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "ir/bits.h"

namespace rootwalk::regalloc {
namespace {

using machine::SlotId;
using machine::SlotKind;

constexpr std::uint32_t word_bytes = 8;

// From the first to the last point at which each slot may matter. Empty for a slot that belongs to
// no virtual register.
Table<SlotId, LiveRange> find_extents(const machine::Function& function, const Flow& flow,
                                      const Intervals& intervals) {
  Table<SlotId, LiveRange> extents(function.frame.slots.size(), {.begin = UINT32_MAX, .end = 0});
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

// Gives slots offsets from `top` upward, and the same offset to slots of one size that are never in
// use together. Returns the new top.
std::uint64_t place_shared(machine::Frame& frame, std::span<SlotId> slots,
                           const Table<SlotId, LiveRange>& extents, std::uint64_t top) {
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

void lay_out_frame(machine::Function& function, const Flow& flow, const Intervals& intervals,
                   RegisterSet used) {
  machine::Frame& frame = function.frame;
  if (has_frame_pointer(frame)) frame.saved.push_back(Register::Rbp);
  if (has_base_pointer(frame)) used.add(Register::Rbx);
  const RegisterSet pushed_too = frame.also_preserved - frame.saved_sse();
  for (const Register reg : (used & machine::callee_saved) | pushed_too) frame.saved.push_back(reg);

  // A slot can share only if it is known when it is in use. Those come first, where short offsets
  // reach them.
  const Table<SlotId, LiveRange> extents = find_extents(function, flow, intervals);
  std::vector<SlotId> shared;
  std::vector<SlotId> unshared;
  for (const SlotId id : frame.slots.ids()) {
    if (frame.slots[id].kind == SlotKind::Incoming) continue;
    const bool can_share = extents[id].end > 0 && !frame.may_resume_twice;
    (can_share ? shared : unshared).push_back(id);
  }
  std::uint64_t top = place_shared(frame, shared, extents, frame.outgoing_bytes);
  top = place_unshared(frame, unshared, top) + frame.kept_bytes();

  // A call needs rsp to be aligned. The return address and the saved registers count.
  const auto is_call = [](const machine::Instruction& instruction) {
    return instruction.opcode == machine::Opcode::Call;
  };
  if (top > 0 || frame.is_dynamic ||
      std::ranges::any_of(function.instruction_pool.all(), is_call)) {
    const std::uint64_t pushed = word_bytes * (frame.saved.size() + 1);
    top = align_up(top + pushed, machine::stack_alignment) - pushed;
  }
  frame.local_bytes = static_cast<std::uint32_t>(top);
}

}  // namespace rootwalk::regalloc
