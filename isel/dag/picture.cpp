// Copies a DAG into the plain form that an account holds, for `show --stage=dag` and `selected`.
//
// The copy leaves out dead nodes, and puts each node's details into words. After matching, a node
// that has an instruction is shown as that, with a list of the operations that it folded in.

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/prose.h"
#include "isel/dag/dag.h"

namespace rootwalk::isel {
namespace {

using EdgeKind = DagPicture::EdgeKind;

// ` + 8`, ` - 8`, or nothing.
std::string plus(std::int64_t offset) {
  if (offset == 0) return "";
  return fmt::format(" {} {}", offset < 0 ? '-' : '+',
                     offset < 0 ? -static_cast<std::uint64_t>(offset) : offset);
}

std::string number(const Node& constant) {
  const std::int64_t bits = constant.value;
  if (constant.kind == Kind::F64) return fmt::format("{}", std::bit_cast<double>(bits));
  if (constant.kind == Kind::F32) {
    return fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  }
  return constant.kind == Kind::Reference && bits == 0 ? "null" : fmt::format("{}", bits);
}

// Copies the nodes that are shown, each after its inputs.
class Copier {
 public:
  Copier(const Context& context, const Dag& dag, const Spelling& spelling, bool is_matched)
      : context_(context),
        dag_(dag),
        spelling_(spelling),
        is_matched_(is_matched),
        index_(dag.size(), no_index) {}

  DagPicture run() {
    for (const NodeId id : dag_.ids()) {
      if (!is_shown(id) || index_[id] != no_index) continue;
      // A node that matching glued to this one is at the end of the DAG, but is shown first.
      if (dag_[id].glue && index_[dag_[id].glue] == no_index) copy(dag_[id].glue);
      copy(id);
    }
    return std::move(result_);
  }

 private:
  bool is_shown(NodeId id) const {
    const Node& node = dag_[id];
    if (node.op == Op::EntryToken) return true;
    return is_matched_ ? node.is_needed : node.is_pinned || node.uses > 0;
  }

  void copy(NodeId id) {
    const Node& node = dag_[id];
    DagPicture::Node copy{
        .operation = operation(node),
        .detail = detail(node),
        .type = std::string(info(node.kind).name),
        .is_reference = node.kind == Kind::Reference,
        .is_statepoint = is_statepoint(node),
        .origin = node.has(OpInfo::leaf) && node.op != Op::CopyFromReg ? ValueId{} : node.origin,
        .place = node.position};
    if (node.is_pinned && node.held_in) {
      append(copy.detail, fmt::format("to v{}", node.held_in.index));
    }
    for (const Input& input : dag_.inputs(node.is_scheduled() ? node.operands : node.inputs)) {
      if (index_[input.node] != no_index) copy.inputs.push_back({index_[input.node]});
    }
    if (node.glue) copy.inputs.push_back({index_[node.glue], 0, EdgeKind::Glue});
    if (node.chain && node.chain != node.glue) add_chain(copy, node.chain);
    if (node.is_scheduled()) note_folded(copy, id);
    // What is made for a call's arguments is not the call's value, though the call has no type.
    const bool passes =
        (node.op == Op::Call && !is_statepoint(node)) || node.op == Op::StoreParameter;
    for (const DagPicture::Input& input : copy.inputs) {
      DagPicture::Node& used = result_.nodes[input.node];
      const bool is_value = input.kind == EdgeKind::Value && (passes || !copy.type.empty());
      used.is_partial |= is_value && used.origin == copy.origin;
    }
    index_[id] = result_.nodes.size();
    result_.nodes.push_back(std::move(copy));
  }

  // A TokenFactor is drawn only if it has more than one live load to join.
  void add_chain(DagPicture::Node& user, NodeId chain) {
    std::vector<DagPicture::Input> loads;
    if (dag_[chain].op == Op::TokenFactor) {
      for (const Input& load : dag_.inputs(dag_[chain].inputs)) {
        if (index_[load.node] != no_index) loads.push_back({index_[load.node], 0, EdgeKind::Chain});
      }
      chain = dag_[chain].chain;
    }
    std::uint32_t source = loads.empty() ? index_[chain] : loads.front().node;
    if (loads.size() > 1) {
      source = result_.nodes.size();
      result_.nodes.push_back({.operation = "TokenFactor", .inputs = std::move(loads)});
    }
    user.inputs.push_back({source, 0, EdgeKind::Chain});
  }

  // What lies between an instruction's node and its operands is what it covers.
  void note_folded(DagPicture::Node& copy, NodeId id) {
    const Node& node = dag_[id];
    const bool is_transition = node.op == Op::TransitionStart || node.op == Op::TransitionEnd;
    if (node.operands == node.inputs || is_transition) return;
    const auto is_operand = [&](NodeId other, NodeId of) {
      const auto operands = dag_.inputs(dag_[of].operands);
      return std::any_of(operands.begin(), operands.end(),
                         [&](const Input& input) { return input.node == other; });
    };
    std::vector<NodeId> covered{id};
    for (std::size_t at = 0; at < covered.size(); ++at) {
      for (const Input& input : dag_.inputs(dag_[covered[at]].inputs)) {
        const Node& inner = dag_[input.node];
        if (inner.has(OpInfo::leaf) || is_operand(input.node, id)) continue;
        if (node.glue && is_operand(input.node, node.glue)) continue;
        covered.push_back(input.node);
        copy.folded.emplace_back(info(inner.op).name);
        if (inner.op != Op::Load) continue;
        // The instruction takes the load's place on the chain.
        if (!node.chain) add_chain(copy, inner.chain);
        index_[input.node] = result_.nodes.size();
      }
    }
  }

  const machine::Call& call_of(const Node& node) const {
    return context_.out().calls[machine::CallId{node.id}];
  }

  bool is_statepoint(const Node& node) const {
    return node.op == Op::Call && call_of(node).has_record && !call_of(node).has_plain_record();
  }

  std::string operation(const Node& node) const {
    if (is_statepoint(node)) return "STATEPOINT";
    if (node.op == Op::Call && call_of(node).has_plain_record()) {
      return call_of(node).record_kind == machine::RecordKind::StackMap ? "STACKMAP" : "PATCHPOINT";
    }
    if (node.op == Op::Packed) {
      return fmt::format("packed_{}", spelling_.of_opcode(static_cast<machine::Opcode>(node.id)));
    }
    return std::string(node.is_scheduled() ? spelling_.of_opcode(node.instruction.opcode)
                                           : info(node.op).name);
  }

  std::string symbol(std::uint32_t id) const {
    return machine::name(context_.module, context_.out().symbols[machine::SymbolId{id}]);
  }

  std::string detail(const Node& node) const {
    const Op op = node.op;
    if (op == Op::Call || op == Op::TailCall) {
      const machine::Call& call = call_of(node);
      if (call.patch_bytes > 0 && !call.callee)
        return fmt::format("{}-byte sled", call.patch_bytes);
      return call.callee ? symbol(call.callee.index) : "";
    }
    if (op == Op::TransitionStart) return "start";
    if (op == Op::TransitionEnd) return "end";
    if (node.is_scheduled()) return instruction_detail(node);
    if (op == Op::Constant) return number(node);
    if (op == Op::Symbol) return symbol(node.id) + plus(node.value);
    if (op == Op::FrameAddress) return fmt::format("slot{}{}", node.id, plus(node.value));
    if (op == Op::OutgoingAddress) return fmt::format("{}", node.value);
    if (op == Op::CopyFromReg) return held_value(node);
    if (op == Op::Packed) return fmt::format("lanes of {}", counted(node.size, "byte"));
    if (op == Op::Result) return std::string(spelling_.of_register(node.reg));
    if (op == Op::Compare) return std::string(info(node.predicate).name);
    if (op == Op::ToGeneric || op == Op::FromGeneric) return fmt::format("space {}", node.size);
    if (op == Op::CallStart || op == Op::CallEnd) return std::to_string(node.id);
    if (op == Op::Builtin) return symbol(node.id);
    if (op == Op::DeclareParameter || op == Op::StoreParameter || op == Op::LoadParameter) {
      return parameter_detail(node);
    }
    const bool has_own_size = node.size != 0 && node.size != size_of(node.kind);
    return has_own_size ? counted(node.size, "byte") : "";
  }

  // A chunk of constants is known to the DAG only by its virtual register.
  std::string held_value(const Node& node) const {
    const machine::Function& function = context_.out();
    const Recipe& recipe = function.virtuals[node.held_in].recipe;
    if (recipe.kind != Recipe::Kind::Vector) return fmt::format("v{}", node.id);
    return vector_name(function, recipe.id);
  }

  std::string parameter_detail(const Node& node) const {
    const std::string& name = context_.out().symbols[machine::SymbolId{node.id}].library_name;
    if (node.op == Op::DeclareParameter) {
      return fmt::format("{}, {}", name, counted(node.value, "byte"));
    }
    const std::string place = fmt::format("[{}{}]", name, plus(node.value));
    return node.size >= 4 ? place : fmt::format("{}, {}", place, counted(node.size, "byte"));
  }

  // An instruction with a compare glued to it has a condition, and any other may have an address.
  std::string instruction_detail(const Node& node) const {
    const machine::Instruction& instruction = node.instruction;
    std::string text =
        node.glue ? std::string(spelling_.of_condition(instruction.condition)) : address(node);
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
      case machine::AddressKind::Outgoing:
        text = spelling_.of_register(spelling_.stack_pointer);
        break;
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
  const Spelling& spelling_;
  bool is_matched_;
  Table<NodeId, std::uint32_t> index_;  // Each node's index in the picture.
  DagPicture result_;
};

}  // namespace

DagPicture picture_before_matching(const Context& context, const Dag& dag,
                                   const Spelling& spelling) {
  return Copier(context, dag, spelling, /*is_matched=*/false).run();
}

DagPicture picture_after_matching(const Context& context, const Dag& dag,
                                  const Spelling& spelling) {
  return Copier(context, dag, spelling, /*is_matched=*/true).run();
}

}  // namespace rootwalk::isel
