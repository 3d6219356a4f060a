// Live intervals: where in the function each virtual register holds a value that is still wanted.
//
// The blocks are put in a line, each loop's together, and their instructions numbered along it
// (see Point in regalloc/account.h). A value's interval is then a few ranges of that line. They are
// found one value at a time, by walking back from each use to the definition, so the work is in
// proportion to the answer.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ir/dominators.h"
#include "ir/graph.h"
#include "ir/loops.h"
#include "ir/machine/function.h"
#include "regalloc/account.h"

namespace rootwalk::regalloc {

using machine::BlockId;
using machine::Register;
using machine::VirtualId;

inline constexpr Point never = UINT32_MAX;

// The machine function's blocks as a graph.
struct Flow {
  explicit Flow(const machine::Function& function);

  std::span<const ir::Node> order() const { return loops.order(); }
  bool is_reachable(ir::Node block) const { return loops.place(block) != no_index; }
  // The loop that a block is the header of, if any.
  ir::LoopId loop_headed_by(BlockId block) const {
    const ir::LoopId loop = loops.innermost(block.index);
    return loop && loops[loop].header == block.index ? loop : ir::LoopId{};
  }

  ir::Graph graph;
  ir::Dominators dominators;
  ir::Loops loops;
};

struct Use {
  Point point = 0;
  std::uint32_t block : 31 = 0;
  bool wants_register : 1 = true;  // A statepoint that only records the value does not.
};

struct Life {
  BlockId block;  // Where it is defined; absent for a constant.
  Point defined = 0;
  Range ranges;
  machine::RegisterSet unwelcome;  // The registers that it would have to get out of.
  bool is_parameter = false;
  bool is_updated_in_register = false;  // A statepoint may change it where it is.
  bool crosses_call = false;            // One that is not cold.
};

class Intervals {
 public:
  void compute(const machine::Function& function, const Flow& flow);

  const Life& operator[](VirtualId value) const { return lives_[value]; }
  std::uint32_t size() const { return lives_.size(); }
  std::span<const LiveRange> ranges(VirtualId value) const { return ranges_[lives_[value].ranges]; }
  std::span<const Use> uses(VirtualId value) const { return uses_[value.index]; }
  bool is_used(VirtualId value) const { return !uses(value).empty(); }
  LiveRange span_of(BlockId block) const { return spans_[block]; }
  LiveRange span_of(const Flow& flow, ir::LoopId loop) const {
    const ir::Loop& blocks = flow.loops[loop];
    return {spans_[BlockId{blocks.header}].begin,
            spans_[BlockId{flow.order()[blocks.end - 1]}].end};
  }

  bool is_live(VirtualId value, Point point) const {
    const auto all = ranges(value);
    const auto range = std::partition_point(all.begin(), all.end(),
                                            [&](LiveRange each) { return each.end <= point; });
    return range != all.end() && range->begin <= point;
  }
  // The first use at or after a point, along the line.
  const Use* next_use(VirtualId value, Point point) const {
    const auto all = uses(value);
    const auto use =
        std::partition_point(all.begin(), all.end(), [&](Use each) { return each.point < point; });
    return use == all.end() ? nullptr : &*use;
  }
  // The registers that shifts, wide multiplications and divisions take over within the range.
  machine::RegisterSet claimed_in(LiveRange range) const {
    const Tally& before = tallies_[(range.begin + 1) / 2];
    const Tally& after = tallies_[range.end / 2];
    machine::RegisterSet claimed;
    if (after.wide_operations > before.wide_operations) claimed = {Register::Rax, Register::Rdx};
    if (after.shifts > before.shifts) claimed.add(Register::Rcx);
    return claimed;
  }
  // Whether a call that is not cold begins and ends within the range.
  bool has_call(LiveRange range) const {
    return tallies_[range.end / 2].calls > tallies_[(range.begin + 1) / 2].calls;
  }

 private:
  void number(const machine::Function& function, const Flow& flow);
  void find_ranges(VirtualId value, const Flow& flow);

  Table<VirtualId, Life> lives_;
  Table<BlockId, LiveRange> spans_;
  Groups<Use> uses_;
  Pool<LiveRange> ranges_;
  struct Tally {
    std::uint32_t calls = 0;
    std::uint32_t wide_operations = 0;
    std::uint32_t shifts = 0;
  };
  std::vector<Tally> tallies_;  // For each instruction, of those before it.

  struct Visit {
    VirtualId value;  // The last one found live in the block,
    Point end = 0;    // and up to where.
  };
  std::vector<Groups<Use>::Entry> use_list_;
  std::vector<Visit> visits_;
  std::vector<ir::Node> visited_;
};

}  // namespace rootwalk::regalloc
