// The machine function's blocks as a graph, with its dominators and loops.
//
// The allocator puts the reachable blocks in a *line*, in which each loop's blocks are together and
// every edge leads forward, except those that close a loop.
#pragma once

#include <cstdint>
#include <span>

#include "ir/graph.h"
#include "ir/machine.h"
#include "target/x64/frame.h"
#include "target/x64/instructions.h"

namespace rootwalk::regalloc {

using machine::BlockId;
using machine::Register;
using machine::RegisterSet;
using machine::VirtualId;

struct Flow {
  explicit Flow(const machine::Function& function)
      : graph(control_flow_graph(function)), dominators(graph), loops(graph) {}

  std::span<const ir::Node> order() const { return loops.order(); }
  std::uint32_t place_of(BlockId block) const { return loops.place(block.index); }  // In the line.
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
  ir::Dominators dominators;
  ir::Loops loops;
};

}  // namespace rootwalk::regalloc
