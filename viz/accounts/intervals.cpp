#include "viz/accounts/intervals.h"

#include <algorithm>

namespace rootwalk::viz {
namespace {

bool overlap(regalloc::LiveRange a, regalloc::LiveRange b) {
  return a.begin < b.end && b.begin < a.end;
}

}  // namespace

InstructionPoints::InstructionPoints(const pipeline::CompiledFunction& compiled)
    : starts_(compiled.selected.blocks.size()) {
  regalloc::Point point = 0;
  for (const machine::BlockId block : compiled.allocation.order) {
    starts_[block] = point;
    point += points_per_instruction * compiled.selected.instructions(block).size();
  }
}

bool is_live(const regalloc::Interval& interval, regalloc::Point point) {
  return is_live(interval, {point, point + 1});
}

bool is_live(const regalloc::Interval& interval, regalloc::LiveRange range) {
  return std::ranges::any_of(interval.ranges,
                             [&](regalloc::LiveRange live) { return overlap(live, range); });
}

machine::Register register_at(const regalloc::Interval& interval, regalloc::Point point) {
  for (const regalloc::Stay& stay : interval.stays) {
    if (overlap(stay.range, {point, point + 1})) return stay.reg;
  }
  return machine::Register::None;
}

}  // namespace rootwalk::viz
