// The scan's place in the function, and what lies ahead of each value from there.
#pragma once

#include <cstdint>

#include "ir/machine.h"
#include "regalloc/flow.h"
#include "regalloc/intervals.h"

namespace rootwalk::regalloc {

class Cursor {
 public:
  Cursor(const machine::Function& function, const Flow& flow, const Intervals& intervals)
      : function_(function), flow_(flow), intervals_(intervals) {}

  void begin_block(BlockId block);
  void advance() { point_ += points_per_instruction; }

  BlockId block() const { return block_; }
  // Where the current instruction reads its sources, and where it writes its results.
  Point reading() const { return point_; }
  Point writing() const { return point_ + 1; }
  // The innermost loop around the block; empty if there is none.
  LiveRange loop() const { return loop_; }
  // A loop is *tight* if it has no calls and no inner loops.
  bool is_in_tight_loop() const { return is_in_tight_loop_; }

  bool is_used_in_loop(VirtualId value) const {
    const Use* use = intervals_.next_use(value, loop_.begin);
    return use != nullptr && use->point < loop_.end;
  }
  // Whether there is any reason to keep the value at `point`.
  bool is_wanted(VirtualId value, Point point) const {
    if (function_.virtuals[value].is_constant()) return is_constant_wanted(value, point);
    return intervals_.is_live(value, point);
  }
  bool outlives_instruction(VirtualId value) const { return is_wanted(value, writing()); }
  // How long it is from `point` until the value is worth a register again. Only for comparing.
  std::uint32_t distance_to_use(VirtualId value, Point point) const;
  // Whether the value is likely to gain from a register that survives calls.
  bool wants_callee_saved(VirtualId value) const;

 private:
  bool is_in_loop() const { return loop_.end > 0; }
  bool is_constant_wanted(VirtualId value, Point point) const;

  const machine::Function& function_;
  const Flow& flow_;
  const Intervals& intervals_;
  BlockId block_;
  Point point_ = 0;
  LiveRange loop_;
  bool is_in_tight_loop_ = false;
  bool has_met_call_ = false;  // There is a call in this block or one before it.
};

}  // namespace rootwalk::regalloc
