#include "passes/rewrite/lane_graph.h"

#include "passes/basics/check_answer.h"

namespace rootwalk::passes {

using namespace ir;
using steps::LaneOperation;

LaneGraph::LaneGraph(Module& module, const Function& function, std::span<const ValueId> values,
                     std::span<const steps::PointerNode> pointers,
                     decltype(&steps::follow_lane) follow_lane)
    : module_(module), function_(function), values_(values), follow_lane_(follow_lane) {
  nodes_.reserve(values.size());
  for (std::uint32_t node = 0; node < values.size(); ++node) {
    nodes_.push_back(describe(values[node], pointers[node].inputs));
  }

  // The masks have stopped growing, so the shuffles can point into them.
  std::span<const std::uint32_t> rest = masks_;
  for (steps::LaneNode& node : nodes_) {
    if (node.operation != LaneOperation::Shuffle) continue;
    node.mask = rest.first(node.width);
    rest = rest.subspan(node.width);
  }
}

steps::LaneNode LaneGraph::describe(ValueId value, std::span<const std::uint32_t> inputs) {
  const Type& type = module_.types[module_.type_of(function_, value)];
  if (type.kind != TypeKind::Vector) return {LaneOperation::Scalar, 1};
  const std::uint32_t width = type.count;
  if (value.is_constant()) return {LaneOperation::Opaque, width};

  const std::span<const ValueId> operands = function_.operands(value);
  switch (function_[value].opcode) {
    case Opcode::InsertElement:
      return {LaneOperation::Insert, width, inputs[0], inputs[1], lane_index(operands[2])};
    case Opcode::ShuffleVector:
      for (std::uint32_t lane = 0; lane < width; ++lane) {
        masks_.push_back(lane_index(module_.member_of(operands[2], lane)).number);
      }
      return {LaneOperation::Shuffle, width, inputs[0], inputs[1]};
    case Opcode::GetElementPtr: return {LaneOperation::Offset, width, inputs[0]};
    default: return {LaneOperation::Opaque, width};
  }
}

// The step knows a variable by the index of its ValueId.
steps::LaneIndex LaneGraph::lane_index(ValueId index) const {
  if (!is_number(module_, index)) return {.is_constant = false, .number = index.index};
  return {.is_constant = true, .number = static_cast<std::uint32_t>(module_.constants[index].low)};
}

LaneStop LaneGraph::follow(ValueId extract, std::uint32_t vector,
                           std::vector<LaneSearch>* searches) {
  const steps::Lane start{vector, lane_index(function_.operands(extract)[1])};
  std::vector<steps::Lane> trace;
  const steps::Lane reached = follow_lane_(nodes_, start, searches ? &trace : nullptr);
  const LaneStop end = stop_at(reached, start.index);
  if (searches != nullptr) {
    LaneSearch& search = searches->emplace_back(LaneSearch{extract});
    for (const steps::Lane lane : trace) search.stops.push_back(stop_at(lane, start.index));
  }

  // A search that stopped halfway has found nothing. Reading the base from the vector where it
  // stopped would only keep that older vector's bases alive until here.
  const LaneOperation last = nodes_[reached.node].operation;
  const bool has_arrived = last == LaneOperation::Scalar || last == LaneOperation::Opaque;
  return has_arrived ? end : stop_at(start, start.index);
}

// The only variable lane that a search can come to is the one that it was `asked` about.
LaneStop LaneGraph::stop_at(steps::Lane lane, steps::LaneIndex asked) {
  check_answer(lane.node < nodes_.size(), "lane", "named a vector that doesn't exist");
  const steps::LaneNode& node = nodes_[lane.node];
  if (node.operation == LaneOperation::Scalar) return {values_[lane.node], {}, lane.has_offset};

  const auto [is_constant, number] = lane.index;
  check_answer(is_constant ? number < node.width : lane.index == asked, "lane",
               "named a lane that doesn't exist");
  const ValueId index = is_constant ? module_.number(types::i32, number) : ValueId{number};
  return {values_[lane.node], index, lane.has_offset};
}

}  // namespace rootwalk::passes
