#include "isel/dag/schedule.h"

namespace rootwalk::isel {
namespace {

using machine::Register;
using machine::Role;

// Dropping the high half of a register takes no instruction.
bool is_free(const Node& node) { return node.op == Op::Truncate && !node.is_pinned; }

VirtualId virtual_of(Context& context, Dag& dag, NodeId id) {
  Node& node = dag[id];
  if (node.held_in) return node.held_in;
  if (is_free(node)) return virtual_of(context, dag, dag.input(id, 0));
  switch (node.op) {
    case Op::Constant: {
      const std::uint64_t bits = dag.unsigned_value(id);
      if (bank_of(node.kind) == machine::Bank::Sse)
        return context.virtual_of(context.literal(bits));
      return context.virtual_of(Recipe{Recipe::Kind::Number, 0, static_cast<std::int64_t>(bits)});
    }
    case Op::Symbol: return context.virtual_of(Recipe{Recipe::Kind::Symbol, node.id, node.value});
    case Op::FrameAddress:
      return context.virtual_of(Recipe{Recipe::Kind::Slot, node.id, node.value});
    default: return node.held_in = context.add_virtual(node.kind, node.origin);
  }
}

Register result_register(Op op) {
  if (op == Op::UDiv || op == Op::SDiv) return Register::Rax;
  const bool is_upper =
      op == Op::URem || op == Op::SRem || op == Op::MulHighUnsigned || op == Op::MulHighSigned;
  return is_upper ? Register::Rdx : Register::None;
}

void append(Context& context, Dag& dag, NodeId id) {
  const Node& node = dag[id];
  Pool<machine::Operand>& operands = context.out().operand_pool;
  const std::uint32_t first = operands.size();
  if (node.kind != Kind::None) {
    operands.push({virtual_of(context, dag, id), Role::Result, result_register(node.op)});
  }
  for (NodeId next{id.index + 1}; next.index < dag.size() && dag[next].op == Op::Result;
       ++next.index) {
    operands.push(
        {virtual_of(context, dag, next), Role::Result, static_cast<Register>(dag[next].value)});
  }
  for (const Input& operand : dag.inputs(node.operands)) {
    operands.push({virtual_of(context, dag, operand.node), operand.role, operand.reg});
  }
  machine::Instruction instruction = node.instruction;
  instruction.origin = node.origin;
  context.append(instruction, first);
}

}  // namespace

void schedule(Context& context, Dag& dag, std::vector<NodeId>* order) {
  const auto place = [&](NodeId id) {
    append(context, dag, id);
    dag[id].is_scheduled = true;
    if (order) order->push_back(id);
  };
  for (NodeId id{0}; id.index < dag.size(); ++id.index) {
    const Node& node = dag[id];
    if (!node.is_needed || !node.is_instruction() || node.is_scheduled || is_free(node)) continue;
    if (node.glue && !dag[node.glue].is_scheduled) place(node.glue);
    place(id);
  }
}

}  // namespace rootwalk::isel
