// The bridge between a function's references and the graph that the base search takes
// (steps/bases.h). The first nodes are the flow's references, with the same numbers; the constants
// that they use follow.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "ir/module.h"
#include "passes/rewrite/account.h"
#include "passes/rewrite/reference_flow.h"
#include "passes/steps/bases.h"
#include "passes/steps/lanes.h"

namespace rootwalk::passes {

// One object serves many functions in turn, to reuse its storage.
class PointerGraph {
 public:
  PointerGraph(ir::Module& module, const ReferenceFlow& flow,
               decltype(&steps::follow_lane) follow_lane)
      : module_(module), flow_(flow), follow_lane_(follow_lane) {}

  void build(const ir::Function& function, std::vector<LaneSearch>* searches);

  std::span<const steps::PointerNode> nodes() const { return nodes_; }
  ir::ValueId value(std::uint32_t node) const { return values_[node]; }
  // For an extractelement that is a Rearrange: the lane of its input that it comes down to.
  ir::ValueId lane_read_by(std::uint32_t node) const { return lanes_read_.at(node); }

 private:
  std::uint32_t node_of(ir::ValueId value);
  void describe(std::uint32_t node, steps::PointerKind kind, bool adds_offset,
                std::span<const ir::ValueId> inputs);
  void describe_reference(std::uint32_t node);
  void describe_extract(std::uint32_t node, std::vector<LaneSearch>* searches);

  void build_lane_nodes();
  steps::LaneNode lane_node(ir::ValueId value);
  steps::LaneIndex lane_index(ir::ValueId index) const;
  LaneStop lane_stop(steps::Lane lane, steps::LaneIndex asked);

  ir::Module& module_;
  const ReferenceFlow& flow_;
  decltype(&steps::follow_lane) follow_lane_;
  const ir::Function* function_ = nullptr;

  std::vector<steps::PointerNode> nodes_;
  std::vector<ir::ValueId> values_;
  std::unordered_map<std::uint32_t, std::uint32_t> constant_nodes_;
  std::vector<Groups<std::uint32_t>::Entry> edges_;  // A node, and one of its inputs.
  Groups<std::uint32_t> inputs_, users_;

  std::vector<std::uint32_t> extracts_;
  std::vector<steps::LaneNode> lane_nodes_;
  std::vector<std::uint32_t> masks_;
  std::unordered_map<std::uint32_t, ir::ValueId> lanes_read_;
};

}  // namespace rootwalk::passes
