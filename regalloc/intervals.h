// Live intervals: where in the function each virtual register holds a value that is still wanted.
//
// The instructions are numbered along the line of blocks (see Point in regalloc/account.h). A
// value's interval is then a few ranges of that line. They are found one value at a time, by
// walking back from each use to the definition, so the work is in proportion to the answer.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "ir/machine.h"
#include "regalloc/account.h"
#include "regalloc/flow.h"

namespace rootwalk::regalloc {

inline constexpr Point points_per_instruction = 2;

struct Use {
  Point point = 0;
  std::uint32_t block : 31 = 0;
  bool wants_register : 1 = true;  // A statepoint that only records the value does not.
};

// What is known of one value's life as a whole.
struct Life {
  BlockId block;  // Where it is defined; absent for a constant.
  Point defined = 0;
  Range ranges;
  RegisterSet unwelcome;  // The registers that it would have to get out of.
  bool is_parameter = false;
  bool is_updated_in_register = false;  // A statepoint may change it where it is.
  bool crosses_call = false;            // One that is not cold.
};

class Intervals {
 public:
  void compute(const machine::Function& function, const Flow& flow);

  IdRange<VirtualId> values() const { return lives_.ids(); }
  const Life& operator[](VirtualId value) const { return lives_[value]; }
  std::span<const LiveRange> ranges(VirtualId value) const { return ranges_[lives_[value].ranges]; }
  std::span<const Use> uses(VirtualId value) const { return uses_[value.index]; }
  bool is_used(VirtualId value) const { return !uses(value).empty(); }
  LiveRange span_of(BlockId block) const { return spans_[block]; }
  LiveRange span_of(const Flow& flow, ir::LoopId loop) const {
    const BlockId header{flow.loops[loop].header};
    const BlockId last{flow.order()[flow.loops[loop].end - 1]};
    return {spans_[header].begin, spans_[last].end};
  }

  bool is_live(VirtualId value, Point point) const {
    const std::span<const LiveRange> all = ranges(value);
    const auto range = std::partition_point(all.begin(), all.end(),
                                            [&](LiveRange each) { return each.end <= point; });
    return range != all.end() && range->begin <= point;
  }
  // The first use at or after a point, along the line; null if there is none.
  const Use* next_use(VirtualId value, Point point) const {
    const std::span<const Use> all = uses(value);
    const auto use =
        std::partition_point(all.begin(), all.end(), [&](Use each) { return each.point < point; });
    return use == all.end() ? nullptr : &*use;
  }

  // These two count the instructions that both begin and end within the range.
  // The registers that shifts, wide multiplications and divisions take over.
  RegisterSet claimed_in(LiveRange range) const {
    const Tally& before = tally_before(range.begin + 1);
    const Tally& after = tally_before(range.end);
    RegisterSet claimed;
    if (after.wide_operations > before.wide_operations) claimed = {Register::Rax, Register::Rdx};
    if (after.shifts > before.shifts) claimed.add(Register::Rcx);
    return claimed;
  }
  // Whether there is a call that is not cold.
  bool has_call(LiveRange range) const {
    return tally_before(range.end).calls > tally_before(range.begin + 1).calls;
  }

 private:
  // A running count, so that the count for any range is one subtraction.
  struct Tally {
    std::uint32_t calls = 0;
    std::uint32_t wide_operations = 0;
    std::uint32_t shifts = 0;
  };
  struct Visit {
    VirtualId value;  // The last one found live in the block,
    Point end = 0;    // and up to where.
  };

  const Tally& tally_before(Point point) const { return tallies_[point / points_per_instruction]; }
  Point number_block(const machine::Function& function, BlockId block, Point point);
  void find_live_blocks(VirtualId value, const Flow& flow);
  void add_ranges(VirtualId value);

  Table<VirtualId, Life> lives_;
  Table<BlockId, LiveRange> spans_;
  Groups<Use> uses_;
  Pool<LiveRange> ranges_;
  std::vector<Tally> tallies_;  // For each instruction, of those before it.

  // Needed only while computing.
  std::vector<Groups<Use>::Entry> use_list_;
  std::vector<Visit> visits_;  // For each block.
  std::vector<ir::Node> live_blocks_;
};

}  // namespace rootwalk::regalloc
