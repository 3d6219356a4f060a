// Finding what each reference is made from: the graph that the base search runs over.
//
//     %obj   = load ...                           a Source
//     %field = getelementptr %obj, 8              Forward from %obj, adding an offset
//     %p     = select %c, %obj, %field            Forward from %obj and %field
//     %v     = insertelement %old, %p, 1          Rearrange of %old and %p
//     %q     = extractelement %v, 1               Forward from %p
//
// ir/pointer_flow.h says which operands are the inputs. The last line is the one exception: the
// lane search (steps/lanes.h) sees that lane 1 of %v is %p, so %q needs no vector of bases.
#include <algorithm>
#include <map>
#include <utility>

#include "ir/pointer_flow.h"
#include "ir/printer.h"
#include "ir/prose.h"
#include "passes/rewrite/phases.h"

namespace rootwalk::passes {

using namespace ir;
using steps::LaneOperation;
using steps::PointerKind;

namespace {

// The graph that the lane search takes. It has the pointer graph's nodes, with the same numbers,
// and says of each not only what flows into it but which lanes go where.
struct LaneGraph {
  std::vector<steps::LaneNode> nodes;
  std::vector<std::uint32_t> masks;  // Of all the shuffles, end to end.
};

// The step knows a variable by the index of its ValueId.
steps::LaneIndex lane_index(const Module& module, ValueId index) {
  if (!is_number(module, index)) return {.is_constant = false, .number = index.index};
  return {.is_constant = true, .number = static_cast<std::uint32_t>(module.constants[index].low)};
}

// It is safe to call any vector Opaque: the search then stops there.
steps::LaneNode describe_lanes(const Rewrite& rewrite, ValueId value,
                               std::span<const std::uint32_t> inputs) {
  const Function& function = rewrite.function;
  const Type& type = rewrite.module.types[rewrite.module.type_of(function, value)];
  if (type.kind != TypeKind::Vector) return {LaneOperation::Scalar, 1};
  const std::uint32_t width = type.count;
  if (value.is_constant()) return {LaneOperation::Opaque, width};

  const Opcode opcode = function[value].opcode;
  if (opcode == Opcode::InsertElement) {
    const steps::LaneIndex index = lane_index(rewrite.module, function.operands(value)[2]);
    return {LaneOperation::Insert, width, inputs[0], inputs[1], index};
  }
  if (opcode == Opcode::ShuffleVector) return {LaneOperation::Shuffle, width, inputs[0], inputs[1]};
  if (opcode == Opcode::GetElementPtr) return {LaneOperation::Offset, width, inputs[0]};
  return {LaneOperation::Opaque, width};
}

LaneGraph build_lane_graph(const Rewrite& rewrite, const PointerGraph& pointers) {
  LaneGraph lanes;
  for (std::uint32_t node = 0; node < pointers.nodes.size(); ++node) {
    const ValueId value = pointers.values[node];
    lanes.nodes.push_back(describe_lanes(rewrite, value, pointers.nodes[node].inputs));
    if (lanes.nodes.back().operation != LaneOperation::Shuffle) continue;
    for (std::uint32_t lane = 0; lane < lanes.nodes.back().width; ++lane) {
      const ValueId chosen = rewrite.module.member_of(rewrite.function.operands(value)[2], lane);
      lanes.masks.push_back(lane_index(rewrite.module, chosen).number);
    }
  }

  // The masks have stopped growing, so the shuffles can point into them.
  std::span<const std::uint32_t> rest = lanes.masks;
  for (steps::LaneNode& node : lanes.nodes) {
    if (node.operation != LaneOperation::Shuffle) continue;
    node.mask = rest.first(node.width);
    rest = rest.subspan(node.width);
  }
  return lanes;
}

// The scalar or the lane whose base is the base of an extractelement's result. `vector` is the node
// that the instruction reads.
LaneStop follow_extract(const Rewrite& rewrite, const PointerGraph& pointers,
                        const LaneGraph& lanes, ValueId extract, std::uint32_t vector) {
  Module& module = rewrite.module;
  const steps::Lane start{vector, lane_index(module, rewrite.function.operands(extract)[1])};
  const auto stop_at = [&](steps::Lane lane) -> LaneStop {
    check_answer(lane.node < lanes.nodes.size(), "lane", "named a vector that doesn't exist");
    const steps::LaneNode& node = lanes.nodes[lane.node];
    const ValueId value = pointers.values[lane.node];
    if (node.operation == LaneOperation::Scalar) return {value, {}, lane.has_offset};

    // The only variable lane that a search can come to is the one that it started with.
    const auto [is_constant, number] = lane.index;
    check_answer(is_constant ? number < node.width : lane.index == start.index, "lane",
                 "named a lane that doesn't exist");
    const ValueId index = is_constant ? module.number(types::i32, number) : ValueId{number};
    return {value, index, lane.has_offset};
  };

  std::vector<steps::Lane> trace;
  const steps::Lane reached =
      rewrite.steps.follow_lane(lanes.nodes, start, rewrite.account != nullptr ? &trace : nullptr);
  const LaneStop end = stop_at(reached);
  if (rewrite.account != nullptr) {
    // A learner's step need not record its stops, but we know the first and the last.
    if (trace.empty() || trace.front().node != start.node) trace.insert(trace.begin(), start);
    if (trace.back().node != reached.node) trace.push_back(reached);
    LaneSearch& search = rewrite.account->lane_searches.emplace_back(LaneSearch{extract});
    for (const steps::Lane lane : trace) search.stops.push_back(stop_at(lane));
  }

  // A search that stopped halfway has found nothing. Reading the base from the vector where it
  // stopped would only keep that older vector's bases alive until here.
  const LaneOperation last = lanes.nodes[reached.node].operation;
  const bool has_arrived = last == LaneOperation::Scalar || last == LaneOperation::Opaque;
  return has_arrived ? end : stop_at(start);
}

// Only the account needs this, so it uses our own lane search, whichever step the rewrite has.
void explain_lanes(const Rewrite& rewrite, const PointerGraph& pointers) {
  const LaneGraph lanes = build_lane_graph(rewrite, pointers);
  const auto is_scalar = [&](std::uint32_t node) {
    return lanes.nodes[node].operation == LaneOperation::Scalar;
  };
  for (std::uint32_t node = 0; node < lanes.nodes.size(); ++node) {
    if (is_scalar(node) || pointers.values[node].is_constant()) continue;
    const std::uint32_t count = std::min(lanes.nodes[node].width, most_described_lanes);
    for (std::uint32_t lane = 0; lane < count; ++lane) {
      const steps::Lane end = steps::follow_lane(lanes.nodes, {node, {.number = lane}}, nullptr);
      rewrite.account->lanes.push_back({pointers.values[node], lane, pointers.values[end.node],
                                        is_scalar(end.node) ? no_index : end.index.number,
                                        end.has_offset});
    }
  }
}

// A getelementptr whose indices are all 0 leaves its pointer where it was.
bool is_zero_offset(const Module& module, const Function& function, ValueId value) {
  return function[value].opcode == Opcode::GetElementPtr &&
         std::ranges::all_of(function.operands(value).subspan(1), [&](ValueId index) {
           return is_number(module, index) && signed_value(module, index) == 0;
         });
}

class GraphBuilder {
 public:
  GraphBuilder(const Rewrite& rewrite, const ReferenceFlow& flow)
      : rewrite_(rewrite), module_(rewrite.module), function_(rewrite.function), flow_(flow) {}

  PointerGraph build() && {
    graph_.values = flow_.values;
    graph_.nodes.resize(flow_.values.size());
    edges_.reserve(flow_.values.size());
    for (std::uint32_t node = 0; node < flow_.values.size(); ++node) describe_reference(node);
    connect_nodes();

    // An extractelement's input is wherever the lane search leads, and that needs the other nodes.
    if (!extracts_.empty()) {
      describe_extracts();
      connect_nodes();
    }
    if (rewrite_.account != nullptr) explain_lanes(rewrite_, graph_);
    return std::move(graph_);
  }

 private:
  void describe_reference(std::uint32_t node) {
    const ValueId value = flow_.values[node];
    const PointerFlow flow = pointer_flow(module_, function_, value);
    // A vector of offsets from one scalar, or a cast to or from a vector of one, changes the shape.
    const auto from_one_input = [&](bool adds_offset) {
      const bool is_same_shape =
          module_.type_of(function_, flow.inputs[0]) == function_[value].type;
      const PointerKind kind = is_same_shape ? PointerKind::Forward : PointerKind::Rearrange;
      describe(node, {kind, adds_offset}, flow.inputs);
    };

    switch (flow.how) {
      // The program must see to it that these are bases. By now every extractvalue reads a struct
      // or array that was itself loaded, passed in or returned.
      case FlowKind::Source:
      case FlowKind::CallResult:
      case FlowKind::Converted:
      case FlowKind::Members: return describe(node, {PointerKind::Source}, {});

      case FlowKind::Same: return from_one_input(false);
      case FlowKind::Offset: return from_one_input(!is_zero_offset(module_, function_, value));
      // gc.get.pointer.base is about to be removed, so it must not be taken for anything's base.
      case FlowKind::Base: return from_one_input(true);
      case FlowKind::Choice: return describe(node, {PointerKind::Forward}, flow.inputs);

      case FlowKind::Lanes:
        if (function_[value].opcode != Opcode::ExtractElement) {
          return describe(node, {PointerKind::Rearrange}, flow.inputs);
        }
        node_of(flow.inputs[0]);  // A constant vector needs a node for the search to start from.
        return extracts_.push_back(node);

      case FlowKind::Relocation:
        if (function_[value].base_index == function_[value].derived_index) {
          return describe(node, {PointerKind::Source}, {});
        }
        // The input has its own relocate of a derived pointer. As a Rearrange with an offset it is
        // sure to be a conflict, and so gets a shadow, which is the relocate of its base.
        return describe(node, {.kind = PointerKind::Rearrange, .adds_offset = true}, {});

      // These give numbers. If one gives a reference, its row in the table is wrong.
      case FlowKind::None:
      case FlowKind::Masked:
      case FlowKind::Arithmetic:
      case FlowKind::Scrambled:
        throw Error(function_[value].position,
                    "unsupported: the base of " + source_name(module_, function_, value));
    }
  }

  void describe_extracts() {
    const LaneGraph lanes = build_lane_graph(rewrite_, graph_);
    graph_.lanes_read.resize(graph_.nodes.size());
    for (const std::uint32_t node : extracts_) {
      const ValueId extract = graph_.values[node];
      const std::uint32_t vector = node_of(function_.operands(extract)[0]);
      const LaneStop end = follow_extract(rewrite_, graph_, lanes, extract, vector);
      const PointerKind kind = end.lane ? PointerKind::Rearrange : PointerKind::Forward;
      describe(node, {kind, end.has_offset}, {&end.value, 1});
      graph_.lanes_read[node] = end.lane;
    }
  }

  void describe(std::uint32_t node, steps::PointerNode what, std::span<const ValueId> inputs) {
    graph_.nodes[node] = what;
    for (const ValueId value : inputs) {
      const std::uint32_t input = node_of(value);
      edges_.emplace_back(input, node);
    }
  }

  // A constant points at nothing that moves. Counting it as null plus an offset gives it a base
  // that the collector leaves alone.
  std::uint32_t node_of(ValueId value) {
    if (value.is_local()) return flow_.reference_numbers[value];
    const auto [entry, is_new] = constant_nodes_.try_emplace(value, graph_.nodes.size());
    const std::uint32_t node = entry->second;
    if (is_new) {
      graph_.nodes.emplace_back();
      graph_.values.push_back(value);
      const ValueId null = module_.zero(module_.constants[value].type);
      if (value != null) {
        describe(node, {.kind = PointerKind::Forward, .adds_offset = true}, {&null, 1});
      }
    }
    return node;
  }

  // Lists the edges so far under the nodes at both their ends.
  void connect_nodes() {
    std::vector<Graph::Edge> reversed = edges_;
    for (auto& [from, to] : reversed) std::swap(from, to);
    graph_.users.assign(graph_.nodes.size(), edges_);
    graph_.inputs.assign(graph_.nodes.size(), reversed);
    for (std::uint32_t node = 0; node < graph_.nodes.size(); ++node) {
      graph_.nodes[node].inputs = graph_.inputs[node];
      graph_.nodes[node].users = graph_.users[node];
    }
  }

  const Rewrite& rewrite_;
  Module& module_;
  const Function& function_;
  const ReferenceFlow& flow_;
  PointerGraph graph_;
  std::vector<Graph::Edge> edges_;  // From an input to its user.
  std::map<ValueId, std::uint32_t> constant_nodes_;
  std::vector<std::uint32_t> extracts_;
};

}  // namespace

PointerGraph build_pointer_graph(const Rewrite& rewrite, const ReferenceFlow& flow) {
  return GraphBuilder(rewrite, flow).build();
}

}  // namespace rootwalk::passes
