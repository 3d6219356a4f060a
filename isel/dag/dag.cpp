#include "isel/dag/dag.h"

#include <algorithm>
#include <array>
#include <bit>

namespace rootwalk::isel {

void Dag::clear(DagAccount* account) {
  account_ = account;
  nodes_.clear();
  inputs_.clear();
  shared_.clear();
  pending_loads_.clear();
  origin_ = {};
  last_effect_ = last_call_ = add({.op = Op::EntryToken});
}

NodeId Dag::add(Node node, std::span<const Input> inputs) {
  node.inputs = inputs_.add(inputs);
  node.last_effect = last_effect_;
  node.last_call = last_call_;
  if (!node.origin) node.origin = origin_;
  return nodes_.add(node);
}

// Common subexpression elimination: looks the node up before making it.
NodeId Dag::share(Node node, std::initializer_list<NodeId> inputs) {
  // A leaf is the same on both sides of a call, but nothing else is.
  const NodeId scope = node.is_leaf() ? NodeId{} : last_call_;
  std::uint64_t hash =
      mix(static_cast<unsigned>(node.op) + (std::uint64_t{node.id} << 8), node.value);
  hash = mix(hash, std::uint64_t{node.chain.index} << 32 | scope.index);
  for (const NodeId input : inputs) hash = mix(hash, input.index);

  const NodeId found{shared_.find_or_add(hash, nodes_.size(), [&](std::uint32_t index) {
    const Node& other = nodes_[NodeId{index}];
    const auto others = inputs_[other.inputs];
    return other.op == node.op && other.kind == node.kind && other.size == node.size &&
           other.condition == node.condition && other.id == node.id && other.value == node.value &&
           other.chain == node.chain && (node.is_leaf() || other.last_call == last_call_) &&
           std::equal(inputs.begin(), inputs.end(), others.begin(), others.end(),
                      [](NodeId a, const Input& b) { return a == b.node; });
  })};
  if (found.index < nodes_.size()) {
    if (account_ && !node.is_leaf()) ++account_->shared_nodes;
    return found;
  }

  node.width = known_width(node, inputs);
  std::array<Input, 3> list;
  std::transform(inputs.begin(), inputs.end(), list.begin(), [](NodeId id) { return Input{id}; });
  return add(node, std::span(list).first(inputs.size()));
}

// How many low bits of the result may be 1. The combiner drops the masks that this shows are idle.
std::uint8_t Dag::known_width(const Node& node, std::initializer_list<NodeId> inputs) const {
  const auto width = [&](std::size_t index) -> unsigned {
    return nodes_[inputs.begin()[index]].width;
  };
  const auto shift = [&]() -> unsigned {
    const NodeId amount = inputs.begin()[1];
    return is_constant(amount) ? unsigned_value(amount) & (bits_of(node.kind) - 1) : 0;
  };
  unsigned result = node.width;
  switch (node.op) {
    case Op::Constant: result = std::bit_width(static_cast<std::uint64_t>(node.value)); break;
    case Op::Compare: result = 1; break;
    case Op::Load: result = 8U * node.size; break;
    case Op::ZeroExtend: result = std::min(8U * node.size, width(0)); break;
    case Op::Truncate:
    case Op::UDiv:
    case Op::URem: result = width(0); break;
    case Op::And: result = std::min(width(0), width(1)); break;
    case Op::Or:
    case Op::Xor: result = std::max(width(0), width(1)); break;
    case Op::Add: result = std::max(width(0), width(1)) + 1; break;
    case Op::Mul: result = width(0) + width(1); break;
    case Op::Select: result = std::max(width(1), width(2)); break;
    case Op::LShr: result = width(0) - std::min(width(0), shift()); break;
    default: break;
  }
  return static_cast<std::uint8_t>(std::min(result, bits_of(node.kind)));
}

NodeId Dag::constant(Kind kind, std::uint64_t bits) {
  if (kind == Kind::F32) bits &= low_mask(32);
  const std::int64_t value =
      kind == Kind::I32 ? static_cast<std::int32_t>(bits) : static_cast<std::int64_t>(bits);
  return share({.op = Op::Constant, .kind = kind, .value = value});
}

NodeId Dag::leaf(Kind kind, const Recipe& recipe) {
  if (recipe.kind == Recipe::Kind::Literal) {
    return constant(kind, context_.out().literals[recipe.id]);
  }
  if (recipe.kind == Recipe::Kind::Number) return constant(kind, recipe.value);
  const Op op = recipe.kind == Recipe::Kind::Symbol ? Op::Symbol : Op::FrameAddress;
  return share({.op = op, .kind = kind, .id = recipe.id, .value = recipe.value});
}

// Two members of a family share a register, but the pictures should tell them apart. So the origin
// goes in `value` too, where sharing sees it.
NodeId Dag::copy_from_register(const Part& part, VirtualId held_in, ValueId origin, NodeId chain) {
  return share({.op = Op::CopyFromReg,
                .kind = part.kind,
                .width = part.bits,
                .id = held_in.index,
                .value = origin.index,
                .chain = chain,
                .origin = origin,
                .held_in = held_in});
}

NodeId Dag::outgoing_address(std::uint32_t offset) {
  return share({.op = Op::OutgoingAddress, .kind = Kind::I64, .value = offset});
}

NodeId Dag::load(Kind kind, NodeId address, std::uint8_t size) {
  const NodeId fresh{nodes_.size()};
  const NodeId id =
      share({.op = Op::Load, .kind = kind, .size = size, .chain = last_effect_}, {address});
  if (id == fresh) pending_loads_.push_back({id});
  return id;
}

NodeId Dag::volatile_load(Kind kind, NodeId address, std::uint8_t size) {
  Node node{.op = Op::Load, .kind = kind, .size = size};
  node.width = known_width(node, {});
  return effect(node, std::array{Input{address}});
}

NodeId Dag::effect(Node node, std::span<const Input> inputs) {
  // Loads may pass each other, but all of them must come before the next side effect.
  node.chain = last_effect_;
  if (!pending_loads_.empty()) {
    node.chain = add({.op = Op::TokenFactor, .chain = last_effect_}, pending_loads_);
  }
  pending_loads_.clear();
  node.is_pinned = true;
  last_effect_ = add(node, inputs);
  if (node.instruction.opcode == machine::Opcode::Call) last_call_ = last_effect_;
  return last_effect_;
}

NodeId Dag::result(Kind kind, NodeId of, machine::Register reg) {
  const auto width = static_cast<std::uint8_t>(std::min(bits_of(kind), 64U));
  return add({.op = Op::Result, .kind = kind, .width = width, .value = number(reg)},
             std::array{Input{of}});
}

NodeId Dag::copy_to_register(NodeId value, Kind kind, VirtualId target) {
  const Node& node = nodes_[value];
  if (node.is_leaf() || node.held_in || node.kind != kind || !is_since_last_call(value)) {
    value = add({.op = Op::Copy, .kind = kind, .width = node.width}, std::array{Input{value}});
  }
  nodes_[value].held_in = target;
  nodes_[value].is_pinned = true;
  return value;
}

}  // namespace rootwalk::isel
