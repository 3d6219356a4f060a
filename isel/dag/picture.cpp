#include "isel/dag/picture.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/machine/printer.h"
#include "ir/prose.h"

namespace rootwalk::isel {
namespace {

using EdgeKind = DagPicture::EdgeKind;

// clang-format off
constexpr std::array<std::string_view, static_cast<std::size_t>(Op::Machine)> operation_names = {
    "EntryToken", "Constant", "Symbol", "FrameAddress", "CopyFromReg", "TokenFactor", "result",
    "add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "rotl",
    "mulhu", "mulhs", "udiv", "sdiv", "urem", "srem", "bswap", "lowest_bit", "highest_bit",
    "truncate", "zero_extend", "sign_extend", "copy", "bitcast", "compare", "select",
    "fadd", "fsub", "fmul", "fdiv", "fand", "fxor", "fsqrt", "int_to_fp", "fp_to_int", "fp_to_fp",
    "join_halves", "high_half", "OutgoingAddress", "load", "store", "branch", "GC_TRANSITION"};
constexpr std::array<std::string_view, 7> kind_names = {"", "i32", "i64", "ref", "f32", "f64", "v128"};
// clang-format on

// Copies the nodes that are shown, each after its inputs, and puts their details into words.
class Copier {
 public:
  Copier(const Context& context, const Dag& dag, bool is_selected)
      : context_(context), dag_(dag), is_selected_(is_selected), place_(dag.size(), no_index) {}

  DagPicture run(std::span<const NodeId> order) {
    for (NodeId id{0}; id.index < dag_.size(); ++id.index) {
      if (!is_shown(id) || place_[id] != no_index) continue;
      // A compare that selection glued to this node was added at the end of the DAG.
      if (dag_[id].glue && place_[dag_[id].glue] == no_index) copy(dag_[id].glue);
      copy(id);
    }
    for (std::uint32_t place = 0; place < order.size(); ++place) {
      result_.nodes[place_[order[place]]].place = place;
    }
    return std::move(result_);
  }

 private:
  bool is_shown(NodeId id) const {
    const Node& node = dag_[id];
    if (node.op == Op::EntryToken) return true;
    return is_selected_ ? node.is_needed : node.is_pinned || node.uses > 0;
  }

  void copy(NodeId id) {
    const Node& node = dag_[id];
    const bool is_machine = is_selected_ && node.is_scheduled;
    DagPicture::Node copy{
        .operation = operation(node, is_machine),
        .detail = is_machine ? machine_detail(node) : detail(node),
        .type = std::string(kind_names[static_cast<int>(node.kind)]),
        .is_reference = node.kind == Kind::Reference,
        .is_statepoint = is_statepoint(node),
        .origin = node.is_leaf() && node.op != Op::CopyFromReg ? ValueId{} : node.origin};
    if (node.is_pinned && node.held_in) {
      append(copy.detail, fmt::format("to v{}", node.held_in.index));
    }
    for (const Input& input : dag_.inputs(is_machine ? node.operands : node.inputs)) {
      if (place_[input.node] != no_index) copy.inputs.push_back({place_[input.node]});
    }
    if (node.glue) copy.inputs.push_back({place_[node.glue], 0, EdgeKind::Glue});
    if (node.chain && node.chain != node.glue) add_chain(copy, node.chain);
    if (is_machine) note_folded(copy, id);
    place_[id] = result_.nodes.size();
    result_.nodes.push_back(std::move(copy));
  }

  // A TokenFactor is drawn only if it has more than one live load to join.
  void add_chain(DagPicture::Node& user, NodeId chain) {
    std::vector<DagPicture::Input> loads;
    if (dag_[chain].op == Op::TokenFactor) {
      for (const Input& load : dag_.inputs(dag_[chain].inputs)) {
        if (place_[load.node] != no_index) loads.push_back({place_[load.node], 0, EdgeKind::Chain});
      }
      chain = dag_[chain].chain;
    }
    std::uint32_t source = loads.empty() ? place_[chain] : loads.front().node;
    if (loads.size() > 1) {
      source = result_.nodes.size();
      result_.nodes.push_back({.operation = "TokenFactor", .inputs = std::move(loads)});
    }
    user.inputs.push_back({source, 0, EdgeKind::Chain});
  }

  // What lies between an instruction's node and its operands is what it covers.
  void note_folded(DagPicture::Node& copy, NodeId id) {
    const Node& node = dag_[id];
    if (node.op == Op::Machine || node.op == Op::Transition) return;
    const auto is_operand = [&](NodeId other, NodeId of) {
      const auto operands = dag_.inputs(dag_[of].operands);
      return std::any_of(operands.begin(), operands.end(),
                         [&](const Input& input) { return input.node == other; });
    };
    std::vector<NodeId> covered{id};
    for (std::size_t at = 0; at < covered.size(); ++at) {
      for (const Input& input : dag_.inputs(dag_[covered[at]].inputs)) {
        const Node& inner = dag_[input.node];
        if (inner.is_leaf() || is_operand(input.node, id) ||
            (node.glue && is_operand(input.node, node.glue)))
          continue;
        covered.push_back(input.node);
        copy.folded.push_back(operation(inner, false));
        if (inner.op != Op::Load) continue;
        // The instruction takes the load's place on the chain.
        if (!node.chain) add_chain(copy, inner.chain);
        place_[input.node] = result_.nodes.size();
      }
    }
  }

  bool is_statepoint(const Node& node) const {
    return node.instruction.call && context_.out().calls[node.instruction.call].has_record;
  }

  std::string operation(const Node& node, bool is_machine) const {
    if (is_statepoint(node)) return "STATEPOINT";
    if (is_machine || node.op == Op::Machine) {
      return std::string(machine::name(node.instruction.opcode));
    }
    return std::string(operation_names[static_cast<int>(node.op)]);
  }

  std::string symbol(std::uint32_t id) const {
    return machine::name(context_.module, context_.out().symbols[machine::SymbolId{id}]);
  }

  static std::string plus(std::int64_t offset) {
    if (offset == 0) return "";
    return fmt::format(" {} {}", offset < 0 ? '-' : '+',
                       offset < 0 ? -static_cast<std::uint64_t>(offset) : offset);
  }

  std::string detail(const Node& node) const {
    switch (node.op) {
      case Op::Constant:
        if (node.kind == Kind::F64) return fmt::format("{}", std::bit_cast<double>(node.value));
        if (node.kind == Kind::F32) {
          return fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(node.value)));
        }
        return node.kind == Kind::Reference && node.value == 0 ? "null"
                                                               : fmt::format("{}", node.value);
      case Op::Symbol: return symbol(node.id) + plus(node.value);
      case Op::FrameAddress: return fmt::format("slot{}{}", node.id, plus(node.value));
      case Op::OutgoingAddress: return fmt::format("{}", node.value);
      case Op::CopyFromReg: return fmt::format("v{}", node.id);
      case Op::Result:
        return std::string(machine::name(static_cast<machine::Register>(node.value)));
      case Op::Compare: return std::string(machine::name(node.condition));
      case Op::Transition: return node.value == 0 ? "start" : "end";
      case Op::Machine: return machine_detail(node);
      default:
        return node.size != 0 && node.size != size_of(node.kind)
                   ? fmt::format("{} bytes", node.size)
                   : "";
    }
  }

  std::string machine_detail(const Node& node) const {
    const machine::Instruction& instruction = node.instruction;
    if (instruction.call) {
      const machine::Call& call = context_.out().calls[instruction.call];
      if (call.patch_bytes > 0) return fmt::format("{}-byte sled", call.patch_bytes);
      return call.callee ? symbol(call.callee.index) : "";
    }
    if (node.op == Op::Transition) return detail(node);
    std::string text =
        node.glue ? std::string(machine::name(instruction.condition)) : address(node);
    if (instruction.has_immediate) append(text, std::to_string(instruction.immediate));
    return text;
  }

  std::string address(const Node& node) const {
    const machine::Address& address = node.instruction.address;
    std::string text;
    switch (address.kind) {
      case machine::AddressKind::None: return "";
      case machine::AddressKind::Registers: break;
      case machine::AddressKind::Slot: text = fmt::format("slot{}", address.id); break;
      case machine::AddressKind::Symbol: text = symbol(address.id); break;
      case machine::AddressKind::Literal: text = fmt::format("literal{}", address.id); break;
      case machine::AddressKind::Outgoing: text = "rsp"; break;
    }
    for (const Input& operand : dag_.inputs(node.operands)) {
      if (operand.role == machine::Role::Base) text = "base";
      if (operand.role == machine::Role::Index) {
        append(text, fmt::format("index * {}", address.scale), " + ");
      }
    }
    return fmt::format("[{}{}]", text, plus(address.offset));
  }

  const Context& context_;
  const Dag& dag_;
  bool is_selected_;
  Table<NodeId, std::uint32_t> place_;  // In the picture.
  DagPicture result_;
};

}  // namespace

DagPicture picture_before_selection(const Context& context, const Dag& dag) {
  return Copier(context, dag, /*is_selected=*/false).run({});
}

DagPicture picture_after_selection(const Context& context, const Dag& dag,
                                   std::span<const NodeId> order) {
  return Copier(context, dag, /*is_selected=*/true).run(order);
}

}  // namespace rootwalk::isel
