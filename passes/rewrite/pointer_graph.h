// The bridge between a function's references and the graph that the base search takes
// (steps/bases.h).
//
// This is where the rewrite knows what each instruction does to a pointer. The first nodes are the
// flow's references, with the same numbers, and the constants that they use follow.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "ir/module.h"
#include "passes/rewrite/account.h"
#include "passes/rewrite/reference_flow.h"
#include "passes/steps/bases.h"
#include "passes/steps/lanes.h"

namespace rootwalk::passes {

class PointerGraph {
 public:
  PointerGraph(ir::Module& module, const ReferenceFlow& flow,
               decltype(&steps::follow_lane) follow_lane)
      : module_(module), flow_(flow), follow_lane_(follow_lane) {}

  // Each lane search is added to `searches`, unless that is null.
  void build(const ir::Function& function, std::vector<LaneSearch>* searches);

  std::span<const steps::PointerNode> nodes() const { return nodes_; }
  ir::ValueId value(std::uint32_t node) const { return values_[node]; }
  // For an extractelement that is a Rearrange: the lane of its input that it comes down to.
  ir::ValueId lane_read_by(std::uint32_t node) const { return lanes_read_[node]; }

 private:
  std::uint32_t node_of(ir::ValueId value);
  void describe(std::uint32_t node, steps::PointerNode what, std::span<const ir::ValueId> inputs);
  void describe_reference(std::uint32_t node);
  void describe_extracts(std::vector<LaneSearch>* searches);
  void connect_nodes();

  ir::Module& module_;
  const ReferenceFlow& flow_;
  decltype(&steps::follow_lane) follow_lane_;
  const ir::Function* function_ = nullptr;

  std::vector<steps::PointerNode> nodes_;
  std::vector<ir::ValueId> values_;      // By node.
  std::vector<ir::ValueId> lanes_read_;  // By node, if there are any extracts.
  std::map<ir::ValueId, std::uint32_t> constant_nodes_;
  std::vector<std::uint32_t> extracts_;

  // Each edge is listed twice: under its user, and under its input.
  std::vector<Groups<std::uint32_t>::Entry> input_entries_;
  std::vector<Groups<std::uint32_t>::Entry> user_entries_;
  Groups<std::uint32_t> inputs_;
  Groups<std::uint32_t> users_;
};

}  // namespace rootwalk::passes
