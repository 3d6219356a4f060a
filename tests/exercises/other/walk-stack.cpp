// Lists all the frames first, and only then visits them, looking each up a second time.
#include "runtime/steps/walk_stack.h"

using namespace rootwalk::steps;

static Address plus(const Frame& frame, unsigned number, std::int64_t offset) {
  return offset + (number == rsp_number ? frame.stack_pointer : *frame.register_slots[number]);
}

void rootwalk::steps::walk_stack(Frame frame, Stack& stack) {
  std::vector<Frame> frames;
  while (const CallSite* site = stack.site_of(frame)) {
    if (frame.stack_pointer == stack.end) break;
    const Frame& callee = frames.emplace_back(frame);
    Address end = plus(callee, site->frame_end.base, site->frame_end.offset);
    if (site->frame_end_is_stored) end = *stack.word_at(end);
    frame = {*stack.word_at(end - 8), end, callee.register_slots};
    for (const SavedRegister& saved : site->saved) {
      const FrameOffset at = saved.slot;
      frame.register_slots[saved.number] = stack.word_at(
          at.base == frame_end_base ? end + at.offset : plus(callee, at.base, at.offset));
    }
  }
  for (const Frame& each : frames) {
    const auto find = [&](const rootwalk::stack_map::Location& place) {
      return place.kind == rootwalk::stack_map::LocationKind::Indirect
                 ? stack.word_at(plus(each, place.dwarf_register, place.offset))
                 : each.register_slots[place.dwarf_register];
    };
    std::vector<RootPair> pairs;
    for (const RootLocations& root : stack.site_of(each)->roots) {
      pairs.push_back({find(root.base), find(root.derived)});
    }
    stack.visit(each, pairs);
  }
}
