#include "passes/rewrite/pointer_graph.h"

#include <algorithm>

#include "passes/rewrite/lane_graph.h"

namespace rootwalk::passes {

using namespace ir;
using steps::PointerKind;

namespace {

constexpr steps::PointerNode forwards{.kind = PointerKind::Forward};
constexpr steps::PointerNode forwards_with_offset{.kind = PointerKind::Forward,
                                                  .adds_offset = true};
constexpr steps::PointerNode rearranges{.kind = PointerKind::Rearrange};

// A bitcast has no indices, so it never does.
bool may_add_offset(const Module& module, const Function& function, ValueId arithmetic) {
  return std::ranges::any_of(function.operands(arithmetic).subspan(1), [&](ValueId index) {
    return !is_number(module, index) || signed_value(module, index) != 0;
  });
}

}  // namespace

void PointerGraph::build(const Function& function, std::vector<LaneSearch>* searches) {
  function_ = &function;
  const std::uint32_t references = flow_.view().references.size();
  nodes_.assign(references, {});
  values_.clear();
  constant_nodes_.clear();
  extracts_.clear();
  input_entries_.clear();
  user_entries_.clear();

  for (std::uint32_t node = 0; node < references; ++node) values_.push_back(flow_.reference(node));
  for (std::uint32_t node = 0; node < references; ++node) describe_reference(node);
  connect_nodes();

  // An extractelement's input is wherever the lane search leads, and that needs the other nodes.
  if (extracts_.empty()) return;
  describe_extracts(searches);
  connect_nodes();
}

// Whatever isn't described here stays a Source.
void PointerGraph::describe_reference(std::uint32_t node) {
  const Function& function = *function_;
  const ValueId value = values_[node];
  const std::span<const ValueId> operands = function.operands(value);
  switch (function[value].opcode) {
    case Opcode::Phi:
    case Opcode::Freeze: return describe(node, forwards, operands);
    case Opcode::Select: return describe(node, forwards, operands.last(2));
    case Opcode::InsertElement:
    case Opcode::ShuffleVector: return describe(node, rearranges, operands.first(2));
    case Opcode::ExtractElement:
      node_of(operands[0]);  // A constant vector needs a node for the search to start from.
      return extracts_.push_back(node);
    case Opcode::BitCast:
    case Opcode::GetElementPtr: {
      // Only a vector of offsets from one scalar, or a cast to or from a vector of one, changes the
      // type.
      const bool is_same_shape = module_.type_of(function, operands[0]) == function[value].type;
      steps::PointerNode what = is_same_shape ? forwards : rearranges;
      what.adds_offset = may_add_offset(module_, function, value);
      return describe(node, what, operands.first(1));
    }
    case Opcode::GcRelocate:
      // A hand-written relocate of a derived pointer needs its base relocated beside it. As a
      // Rearrange it is sure to be a conflict, and its shadow is just that.
      if (function[value].base_index == function[value].derived_index) return;
      return describe(node, {.kind = PointerKind::Rearrange, .adds_offset = true}, {});
    case Opcode::Call: {
      // gc.get.pointer.base is about to be removed, so it must not be taken for anything's base.
      const Intrinsic intrinsic = intrinsic_of(module_, function, value);
      if (intrinsic != Intrinsic::PtrMask && intrinsic != Intrinsic::GetPointerBase) return;
      return describe(node, forwards_with_offset, function.call_operands(value).arguments.first(1));
    }
    default: return;
  }
}

void PointerGraph::describe_extracts(std::vector<LaneSearch>* searches) {
  LaneGraph lanes(module_, *function_, values_, nodes_, follow_lane_);
  lanes_read_.assign(nodes_.size(), {});
  for (const std::uint32_t node : extracts_) {
    const ValueId extract = values_[node];
    const LaneStop end = lanes.follow(extract, node_of(function_->operands(extract)[0]), searches);
    steps::PointerNode what = end.lane ? rearranges : forwards;
    what.adds_offset = end.has_offset;
    describe(node, what, {&end.value, 1});
    lanes_read_[node] = end.lane;
  }
}

void PointerGraph::describe(std::uint32_t node, steps::PointerNode what,
                            std::span<const ValueId> inputs) {
  nodes_[node] = what;
  for (const ValueId value : inputs) {
    const std::uint32_t input = node_of(value);
    input_entries_.emplace_back(node, input);
    user_entries_.emplace_back(input, node);
  }
}

// A constant points at nothing that moves. Counting it as null plus an offset gives it a base that
// the collector leaves alone.
std::uint32_t PointerGraph::node_of(ValueId value) {
  if (value.is_local()) return flow_.reference_number(value);
  const auto [entry, is_new] = constant_nodes_.try_emplace(value, nodes_.size());
  const std::uint32_t node = entry->second;
  if (is_new) {
    nodes_.emplace_back();
    values_.push_back(value);
    const ValueId null = module_.zero(module_.constants[value].type);
    if (value != null) describe(node, forwards_with_offset, {&null, 1});
  }
  return node;
}

void PointerGraph::connect_nodes() {
  inputs_.assign(nodes_.size(), input_entries_);
  users_.assign(nodes_.size(), user_entries_);
  for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
    nodes_[node].inputs = inputs_[node];
    nodes_[node].users = users_[node];
  }
}

}  // namespace rootwalk::passes
