#include "regalloc/frame_layout.h"

#include <algorithm>
#include <map>
#include <queue>

#include "ir/bits.h"

namespace rootwalk::regalloc {
namespace {

using machine::SlotId;
using machine::SlotKind;

// From the first to the last point at which each slot may matter.
Table<SlotId, LiveRange> find_extents(const machine::Function& function, const Flow& flow,
                                      const Intervals& intervals) {
  Table<SlotId, LiveRange> extents(function.frame.slots.size(), {never, 0});
  for (VirtualId value{0}; value.index < intervals.size(); ++value.index) {
    const SlotId slot = function.virtuals[value].slot;
    if (!slot || intervals.ranges(value).empty()) continue;
    const auto cover = [&](LiveRange range) {
      extents[slot] = {std::min(extents[slot].begin, range.begin),
                       std::max(extents[slot].end, range.end)};
    };
    cover({intervals.ranges(value).front().begin, intervals.ranges(value).back().end});
    if (!intervals[value].is_parameter) continue;
    // The edges into its block may write it.
    for (const ir::Node before : flow.graph.predecessors(intervals[value].block.index)) {
      const Point end = intervals.span_of(BlockId{before}).end;
      if (flow.is_reachable(before)) cover({end - 1, end});
    }
  }
  return extents;
}

// Gives slots offsets from `top` upward, and the same offset to slots of one size that are never in
// use together. Returns the new top.
std::uint64_t pack(machine::Frame& frame, std::vector<SlotId> slots,
                   const Table<SlotId, LiveRange>& extents, std::uint64_t top) {
  std::sort(slots.begin(), slots.end(), [&](SlotId a, SlotId b) {
    return std::pair(extents[a].begin, a) < std::pair(extents[b].begin, b);
  });
  using Lease = std::pair<Point, std::int32_t>;  // When an offset falls free, and the offset.
  std::map<std::uint32_t, std::priority_queue<Lease, std::vector<Lease>, std::greater<>>> by_size;
  for (const SlotId id : slots) {
    machine::Slot& slot = frame.slots[id];
    const auto size = align_up(slot.size, 8);
    auto& leases = by_size[size];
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

}  // namespace

void lay_out_frame(machine::Function& function, const Flow& flow, const Intervals& intervals,
                   machine::RegisterSet used) {
  machine::Frame& frame = function.frame;
  if (frame.has_frame_pointer()) frame.saved.push_back(Register::Rbp);
  if (frame.has_base_pointer()) used.add(Register::Rbx);
  for (const Register reg : used& machine::callee_saved) frame.saved.push_back(reg);

  // The allocator's slots come first, where short offsets reach them.
  const auto extents = find_extents(function, flow, intervals);
  std::vector<SlotId> shared;
  std::vector<SlotId> unshared;
  for (const SlotId id : frame.slots.ids()) {
    if (frame.slots[id].kind == SlotKind::Incoming) continue;
    (extents[id].end > 0 && !frame.may_resume_twice ? shared : unshared).push_back(id);
  }
  std::uint64_t top = pack(frame, std::move(shared), extents, frame.outgoing_bytes);
  std::sort(unshared.begin(), unshared.end(), [&](SlotId a, SlotId b) {
    return std::pair(frame.slots[a].size, a) < std::pair(frame.slots[b].size, b);
  });
  for (const SlotId id : unshared) {
    machine::Slot& slot = frame.slots[id];
    top = align_up(top, slot.alignment);
    slot.offset = static_cast<std::int32_t>(top);
    top += slot.size;
  }

  // A call needs rsp to be a multiple of 16. The return address and the saved registers count.
  const auto code = function.instruction_pool[function.instruction_pool.since(0)];
  const bool makes_calls = std::any_of(
      code.begin(), code.end(),
      [](const machine::Instruction& each) { return each.opcode == machine::Opcode::Call; });
  if (makes_calls || top > 0 || frame.is_dynamic) {
    const std::uint64_t pushed = 8 * (frame.saved.size() + 1);
    top = align_up(top + pushed, 16) - pushed;
  }
  frame.local_bytes = static_cast<std::uint32_t>(top);
}

}  // namespace rootwalk::regalloc
