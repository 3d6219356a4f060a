// Live intervals: where in the function each virtual register holds a value that is still wanted.
//
// The reachable blocks are put in a *line*, in which each loop's blocks are together and every edge
// leads forward, except those that close a loop. Each instruction along the line has two points: it
// reads at the first and writes at the second. A value's interval is then a few ranges of points.
//
//     0, 1    v1 = load [slot0]        v1 is live at points 1 to 4
//     2, 3    v2 = add v1, 8           v2 is live at 3 and 4
//     4, 5    v3 = imul v1, v2         v3 begins at 5, so it can have the register of either
//
// Intervals are found one value at a time, by walking back from each use to the definition. So the
// work is in proportion to the answer, and not to blocks times values.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "ir/graph.h"
#include "ir/machine.h"
#include "regalloc/allocate.h"
#include "target/x64/instructions.h"
#include "target/x64/registers.h"

namespace rootwalk::regalloc {

using machine::BlockId;
using machine::Instruction;
using machine::no_register;
using machine::Opcode;
using machine::OpcodeInfo;
using machine::Register;
using machine::RegisterSet;
using machine::Role;
using machine::VirtualId;

// The function's blocks as a graph, with its loops.
struct Flow {
  explicit Flow(const machine::Function& function)
      : graph(control_flow_graph(function)), loops(graph) {}

  std::span<const ir::Node> order() const { return loops.order(); }  // The line.
  std::uint32_t place_of(BlockId block) const { return loops.place(block.index); }
  bool is_reachable(ir::Node block) const { return loops.place(block) != no_index; }
  std::span<const ir::Node> predecessors(BlockId block) const {
    return graph.predecessors(block.index);
  }
  // The loop that a block is the header of, if any.
  ir::LoopId loop_headed_by(BlockId block) const {
    const ir::LoopId loop = loops.innermost(block.index);
    return loop && loops[loop].header == block.index ? loop : ir::LoopId{};
  }

  ir::Graph graph;
  ir::Loops loops;
};

inline constexpr Point points_per_instruction = 2;

struct Use {
  Point point = 0;
  std::uint32_t block : 31 = 0;
  bool wants_register : 1 = true;  // A statepoint that records the value in its slot does not.
};

// What is known of one value's life as a whole.
struct Life {
  BlockId block;  // Where it is defined; absent for a constant.
  Point defined = 0;
  Range ranges;
  RegisterSet unwelcome;  // Those that some instruction claims while it lives.
  bool is_parameter = false;
  bool is_updated_in_register = false;  // A statepoint may change it where it is.
  bool crosses_call = false;            // One that is not cold.
};

class Intervals {
 public:
  Intervals(const machine::Function& function, const Flow& flow);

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

  // These two look at the instructions that have both their points within the range.

  // Whether there is a call that is not cold.
  bool has_call(LiveRange range) const {
    return calls_before_[range.end / points_per_instruction] >
           calls_before_[(range.begin + 1) / points_per_instruction];
  }
  // An instruction other than a call *claims* the registers that it clobbers, and those that its
  // sources are fixed to: a division claims rax and rdx, and a shift by a variable claims rcx.
  RegisterSet claimed_in(LiveRange range) const;

 private:
  void note_instruction(const machine::Function& function, const Instruction& instruction,
                        BlockId block, Point point, std::vector<Groups<Use>::Entry>& uses);
  void find_ranges(const Flow& flow);

  Table<VirtualId, Life> lives_;
  Table<BlockId, LiveRange> spans_;
  Groups<Use> uses_;
  Pool<LiveRange> ranges_;
  std::vector<std::uint32_t> calls_before_;  // For each instruction, and for the end of the line.
  RegisterSet ever_claimed_;
  std::vector<std::vector<Point>> claims_;  // For each register, if any is claimed: where it is.
};

}  // namespace rootwalk::regalloc
