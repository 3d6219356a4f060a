// The bridge between a function's vectors and the nodes that the lane search takes (steps/lanes.h).
//
// The nodes are those of the base search, with the same numbers. That search asks only what flows
// into each; this one also needs to know which lanes go where.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/module.h"
#include "passes/rewrite/account.h"
#include "passes/steps/bases.h"
#include "passes/steps/lanes.h"

namespace rootwalk::passes {

class LaneGraph {
 public:
  // `values` gives the value of each of the `pointers`.
  LaneGraph(ir::Module& module, const ir::Function& function, std::span<const ir::ValueId> values,
            std::span<const steps::PointerNode> pointers,
            decltype(&steps::follow_lane) follow_lane);

  // Where the result of an extractelement is best had from. `vector` is the node that it reads.
  // The way there is added to `searches`, unless that is null.
  LaneStop follow(ir::ValueId extract, std::uint32_t vector, std::vector<LaneSearch>* searches);

 private:
  steps::LaneNode describe(ir::ValueId value, std::span<const std::uint32_t> inputs);
  steps::LaneIndex lane_index(ir::ValueId index) const;
  LaneStop stop_at(steps::Lane lane, steps::LaneIndex asked);

  ir::Module& module_;
  const ir::Function& function_;
  std::span<const ir::ValueId> values_;
  decltype(&steps::follow_lane) follow_lane_;
  std::vector<steps::LaneNode> nodes_;
  std::vector<std::uint32_t> masks_;  // Of all the shuffles, end to end.
};

}  // namespace rootwalk::passes
