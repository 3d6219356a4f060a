#include "isel/dag/dag.h"

#include <algorithm>
#include <array>
#include <bit>

#include "ir/diagnostic.h"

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

NodeId Dag::add(const Node& node, std::span<const Input> inputs) {
  // Loads may pass each other, but all of them must come before the next side effect.
  const bool has_effect = node.has(OpInfo::effect);
  NodeId chain = last_effect_;
  if (has_effect && !pending_loads_.empty()) {
    chain = add({.op = Op::TokenFactor, .chain = last_effect_}, pending_loads_);
    pending_loads_.clear();
  }

  const NodeId id = nodes_.add(node);
  Node& added = nodes_[id];
  added.inputs = inputs_.add(inputs);
  added.last_effect = last_effect_;
  added.last_call = last_call_;
  if (!added.origin) added.origin = origin_;
  if (has_effect) {
    added.chain = chain;
    added.is_pinned = true;
    last_effect_ = id;
    if (added.op == Op::Call) last_call_ = id;
  }
  return id;
}

// Common subexpression elimination: looks the node up before making it.
NodeId Dag::share(const Node& node, std::initializer_list<NodeId> inputs) {
  // A leaf is the same on both sides of a call, but nothing else is.
  const bool is_leaf = node.has(OpInfo::leaf);
  const NodeId scope = is_leaf ? NodeId{} : last_call_;
  std::uint64_t hash =
      mix(static_cast<unsigned>(node.op) + (std::uint64_t{node.id} << 8), node.value);
  hash = mix(hash, std::uint64_t{node.chain.index} << 32 | scope.index);
  for (const NodeId input : inputs) hash = mix(hash, input.index);

  const NodeId found{shared_.find_or_add(hash, nodes_.size(), [&](std::uint32_t index) {
    const Node& other = nodes_[NodeId{index}];
    const auto others = inputs_[other.inputs];
    return other.op == node.op && other.kind == node.kind && other.size == node.size &&
           other.predicate == node.predicate && other.id == node.id && other.value == node.value &&
           other.chain == node.chain && (is_leaf || other.last_call == last_call_) &&
           std::equal(inputs.begin(), inputs.end(), others.begin(), others.end(),
                      [](NodeId a, const Input& b) { return a == b.node; });
  })};
  if (found.index < nodes_.size()) {
    if (account_ && !is_leaf) ++account_->shared_nodes;
    return found;
  }
  std::array<Input, 3> list;
  std::transform(inputs.begin(), inputs.end(), list.begin(), [](NodeId id) { return Input{id}; });
  const NodeId id = add(node, std::span(list).first(inputs.size()));
  nodes_[id].width = std::min(known_width(id), bits_of(node.kind));
  return id;
}

// How many low bits of the result may be 1. A load of one byte has a width of 8, so the combiner
// can drop a mask of 0xFF on it.
unsigned Dag::known_width(NodeId id) const {
  const Node& node = nodes_[id];
  const Op op = node.op;
  const auto width = [&](std::size_t index) -> unsigned { return nodes_[input(id, index)].width; };
  if (op == Op::Constant) return std::bit_width(static_cast<std::uint64_t>(node.value));
  if (op == Op::Compare) return 1;
  if (op == Op::Load) return 8U * node.size;
  if (op == Op::ZeroExtend) return std::min(8U * node.size, width(0));
  if (op == Op::Truncate || op == Op::UDiv || op == Op::URem) return width(0);
  if (op == Op::And) return std::min(width(0), width(1));
  if (op == Op::Or || op == Op::Xor) return std::max(width(0), width(1));
  if (op == Op::Add) return std::max(width(0), width(1)) + 1;
  if (op == Op::Mul) return width(0) + width(1);
  if (op == Op::Shl && is_constant(input(id, 1))) {
    return width(0) + unsigned_value(input(id, 1)) % bits_of(node.kind);
  }
  if (op == Op::Select) return std::max(width(1), width(2));
  if (op == Op::LShr) {
    const NodeId count = input(id, 1);
    const unsigned shift = is_constant(count) ? unsigned_value(count) % bits_of(node.kind) : 0;
    return width(0) - std::min(width(0), shift);
  }
  return node.width;  // Nothing more is known.
}

NodeId Dag::constant(Kind kind, std::uint64_t bits) {
  if (kind == Kind::F32) bits &= low_mask(32);
  const std::int64_t value =
      kind == Kind::I32 ? static_cast<std::int32_t>(bits) : static_cast<std::int64_t>(bits);
  return share({.op = Op::Constant, .kind = kind, .value = value});
}

NodeId Dag::leaf(Kind kind, const Recipe& recipe) {
  const auto address = [&](Op op) {
    return share({.op = op, .kind = kind, .id = recipe.id, .value = recipe.value});
  };
  switch (recipe.kind) {
    case Recipe::Kind::Number: return constant(kind, recipe.value);
    case Recipe::Kind::Literal: return constant(kind, context_.out().literals[recipe.id]);
    case Recipe::Kind::Vector: return copy_from_register({kind}, context_.virtual_of(recipe));
    case Recipe::Kind::Symbol: return address(Op::Symbol);
    case Recipe::Kind::Slot: return address(Op::FrameAddress);
    case Recipe::Kind::None: break;
  }
  throw Error("internal error: a value with no recipe is taken for a constant");
}

// A reference and its relocations may all have one virtual register, but the pictures should tell
// them apart. So the origin goes in `value` too, where `share` compares it.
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

NodeId Dag::ordered_load(Kind kind, NodeId address, std::uint8_t size) {
  const auto width = static_cast<std::uint8_t>(8 * size);
  return add({.op = Op::OrderedLoad, .kind = kind, .size = size, .width = width},
             std::array{Input{address}});
}

NodeId Dag::result(Kind kind, NodeId of, machine::Register reg) {
  const auto width = static_cast<std::uint8_t>(std::min(bits_of(kind), 64U));
  return add({.op = Op::Result, .kind = kind, .width = width, .reg = reg}, std::array{Input{of}});
}

NodeId Dag::copy_to_register(NodeId value, Kind kind, VirtualId target) {
  const Node& node = nodes_[value];
  if (node.has(OpInfo::leaf) || node.held_in || node.kind != kind || !is_since_last_call(value)) {
    value = add({.op = Op::Copy, .kind = kind, .width = node.width}, std::array{Input{value}});
  }
  nodes_[value].held_in = target;
  nodes_[value].is_pinned = true;
  return value;
}

void Dag::count_uses() {
  for (std::uint32_t index = size(); index-- > 0;) {
    const Node& node = nodes_[NodeId{index}];
    if (!node.is_pinned && node.uses == 0) continue;
    for (const Input& input : inputs(node.inputs)) ++nodes_[input.node].uses;
  }
}

}  // namespace rootwalk::isel
