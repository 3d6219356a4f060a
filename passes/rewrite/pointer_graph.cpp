#include "passes/rewrite/pointer_graph.h"

#include "passes/basics/check_answer.h"

namespace rootwalk::passes {

using namespace ir;
using steps::LaneOperation;
using steps::PointerKind;

namespace {

bool is_vector(const Module& module, const Function& function, ValueId value) {
  return module.types[module.type_of(function, value)].kind == TypeKind::Vector;
}

bool may_add_offset(const Module& module, const Function& function, ValueId getelementptr) {
  return std::ranges::any_of(function.operands(getelementptr).subspan(1), [&](ValueId index) {
    return !is_number(module, index) || signed_value(module, index) != 0;
  });
}

}  // namespace

void PointerGraph::build(const Function& function, std::vector<LaneSearch>* searches) {
  function_ = &function;
  const std::uint32_t references = flow_.view().references.size();
  nodes_.assign(references, {});
  values_.clear();
  edges_.clear();
  extracts_.clear();
  if (!constant_nodes_.empty()) constant_nodes_ = {};
  if (!lanes_read_.empty()) lanes_read_ = {};

  for (std::uint32_t node = 0; node < references; ++node) values_.push_back(flow_.reference(node));
  for (std::uint32_t node = 0; node < references; ++node) describe_reference(node);
  if (!extracts_.empty()) build_lane_nodes();
  for (const std::uint32_t node : extracts_) describe_extract(node, searches);

  inputs_.assign(nodes_.size(), edges_);
  for (auto& [user, input] : edges_) std::swap(user, input);
  users_.assign(nodes_.size(), edges_);
  for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
    nodes_[node].inputs = inputs_[node];
    nodes_[node].users = users_[node];
  }
}

// A constant points at nothing that moves. Counting it as null plus an offset gives it a base that
// the collector leaves alone.
std::uint32_t PointerGraph::node_of(ValueId value) {
  if (value.is_local()) return flow_.number_of(value);
  const auto [entry, is_new] = constant_nodes_.try_emplace(value.index, nodes_.size());
  const std::uint32_t node = entry->second;
  if (is_new) {
    nodes_.emplace_back();
    values_.push_back(value);
    const ValueId null = module_.zero(module_.constants[value].type);
    if (value != null) describe(node, PointerKind::Forward, true, {&null, 1});
  }
  return node;
}

void PointerGraph::describe(std::uint32_t node, PointerKind kind, bool adds_offset,
                            std::span<const ValueId> inputs) {
  nodes_[node] = {kind, adds_offset};
  for (const ValueId input : inputs) edges_.emplace_back(node, node_of(input));
}

void PointerGraph::describe_reference(std::uint32_t node) {
  const Function& function = *function_;
  const ValueId value = values_[node];
  const std::span<const ValueId> operands = function.operands(value);
  switch (function[value].opcode) {
    case Opcode::Phi:
    case Opcode::Freeze: return describe(node, PointerKind::Forward, false, operands);
    case Opcode::Select: return describe(node, PointerKind::Forward, false, operands.subspan(1));
    case Opcode::InsertElement:
    case Opcode::ShuffleVector:
      return describe(node, PointerKind::Rearrange, false, operands.first(2));
    case Opcode::ExtractElement: node_of(operands[0]); return extracts_.push_back(node);
    case Opcode::BitCast:
    case Opcode::GetElementPtr: {
      // Only a vector of offsets from one scalar, or a cast to or from a vector of one, changes the
      // type.
      const bool is_same_shape = module_.type_of(function, operands[0]) == function[value].type;
      return describe(node, is_same_shape ? PointerKind::Forward : PointerKind::Rearrange,
                      may_add_offset(module_, function, value), operands.first(1));
    }
    case Opcode::GcRelocate:
      // A hand-written relocate of a derived pointer needs its base relocated beside it.
      if (function[value].base_index == function[value].derived_index) return;
      return describe(node, PointerKind::Rearrange, true, {});
    case Opcode::Call: {
      const Intrinsic intrinsic = intrinsic_of(module_, function, value);
      if (intrinsic != Intrinsic::PtrMask && intrinsic != Intrinsic::GetPointerBase) return;
      return describe(node, PointerKind::Forward, true, operands.subspan(1, 1));
    }
    default: return;
  }
}

void PointerGraph::describe_extract(std::uint32_t node, std::vector<LaneSearch>* searches) {
  const std::span<const ValueId> operands = function_->operands(values_[node]);
  const steps::Lane start{node_of(operands[0]), lane_index(operands[1])};
  std::vector<steps::Lane> trace;
  const steps::Lane reached = follow_lane_(lane_nodes_, start, searches ? &trace : nullptr);
  LaneStop end = lane_stop(reached, start.index);
  // A search that stopped halfway has found nothing. Reading the base from the vector where it
  // stopped would only keep that older vector's bases alive until here.
  if (end.lane && lane_nodes_[reached.node].operation != LaneOperation::Opaque) {
    end = lane_stop(start, start.index);
  }

  describe(node, end.lane ? PointerKind::Rearrange : PointerKind::Forward, end.has_offset,
           {&end.value, 1});
  if (end.lane) lanes_read_[node] = end.lane;
  if (searches == nullptr) return;
  searches->push_back({values_[node]});
  for (const steps::Lane lane : trace) {
    searches->back().stops.push_back(lane_stop(lane, start.index));
  }
}

void PointerGraph::build_lane_nodes() {
  lane_nodes_.clear();
  masks_.clear();
  for (const ValueId value : values_) lane_nodes_.push_back(lane_node(value));

  std::span<const std::uint32_t> rest = masks_;
  for (steps::LaneNode& node : lane_nodes_) {
    if (node.operation != LaneOperation::Shuffle) continue;
    node.mask = rest.first(node.width);
    rest = rest.subspan(node.width);
  }
}

steps::LaneNode PointerGraph::lane_node(ValueId value) {
  const Function& function = *function_;
  if (!is_vector(module_, function, value)) return {LaneOperation::Scalar, 1};
  const std::uint32_t width = module_.types[module_.type_of(function, value)].count;
  if (value.is_constant()) return {LaneOperation::Opaque, width};

  const std::span<const ValueId> operands = function.operands(value);
  switch (function[value].opcode) {
    case Opcode::InsertElement:
      return {LaneOperation::Insert, width, node_of(operands[0]), node_of(operands[1]),
              lane_index(operands[2])};
    case Opcode::ShuffleVector:
      for (std::uint32_t lane = 0; lane < width; ++lane) {
        masks_.push_back(lane_index(module_.member_of(operands[2], lane)).number);
      }
      return {LaneOperation::Shuffle, width, node_of(operands[0]), node_of(operands[1])};
    case Opcode::GetElementPtr: return {LaneOperation::Offset, width, node_of(operands[0])};
    default: return {LaneOperation::Opaque, width};
  }
}

steps::LaneIndex PointerGraph::lane_index(ValueId index) const {
  if (!is_number(module_, index)) return {false, index.index};
  return {true, static_cast<std::uint32_t>(module_.constants[index].low)};
}

LaneStop PointerGraph::lane_stop(steps::Lane lane, steps::LaneIndex asked) {
  check_answer(lane.node < lane_nodes_.size(), "lane", "named a vector that doesn't exist");
  const steps::LaneNode& node = lane_nodes_[lane.node];
  if (node.operation == LaneOperation::Scalar) return {values_[lane.node], {}, lane.has_offset};

  const auto [is_constant, number] = lane.index;
  check_answer(is_constant ? number < node.width : lane.index == asked, "lane",
               "named a lane that doesn't exist");
  return {values_[lane.node], is_constant ? module_.number(types::i32, number) : ValueId{number},
          lane.has_offset};
}

}  // namespace rootwalk::passes
