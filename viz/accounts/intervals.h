// Looks things up in the allocator's account: at which points an instruction runs, and where a
// virtual register is at a point.
#pragma once

#include <cstdint>

#include "pipeline/compilation.h"

namespace rootwalk::viz {

// An instruction reads its sources at one point, and writes its results at the next.
inline constexpr regalloc::Point points_per_instruction = 2;

// The points of the instructions as they were selected, which is how the allocator saw them.
class InstructionPoints {
 public:
  explicit InstructionPoints(const pipeline::CompiledFunction& compiled);

  // `index` is among the block's instructions.
  regalloc::LiveRange of(machine::BlockId block, std::uint32_t index) const {
    const regalloc::Point first = starts_[block] + points_per_instruction * index;
    return {first, first + points_per_instruction};
  }

 private:
  Table<machine::BlockId, regalloc::Point> starts_;
};

// Whether it is live at the point, or anywhere in the range.
bool is_live(const regalloc::Interval& interval, regalloc::Point point);
bool is_live(const regalloc::Interval& interval, regalloc::LiveRange range);

// None if it is in its slot, or is not live.
machine::Register register_at(const regalloc::Interval& interval, regalloc::Point point);

}  // namespace rootwalk::viz
