#include "isel/dag/schedule.h"

#include <algorithm>
#include <array>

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

// A *step* adds a constant to a value, for the next block's sake alone. Made last, it can overwrite
// the old value, and then a loop needs no move on its back edge.
bool is_step(const Dag& dag, const Node& node) {
  return node.op == Op::Add && node.is_pinned && node.uses == 0 &&
         node.last_call == dag.last_call() && node.instruction.opcode == machine::Opcode::Add &&
         node.instruction.has_immediate && !node.instruction.has_memory();
}

// The one addition that may come between a compare and its branch, since it leaves the flags alone.
void make_lea(Dag& dag, NodeId step) {
  machine::Instruction& instruction = dag[step].instruction;
  instruction = {.opcode = machine::Opcode::Lea,
                 .size = instruction.size,
                 .address = {machine::AddressKind::Registers, 1, instruction.immediate}};
  dag[step].operands =
      dag.add_operands(std::array{Input{dag.inputs(dag[step].operands)[0].node, Role::Base}});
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

class Scheduler {
 public:
  Scheduler(Context& context, Dag& dag, std::vector<NodeId>* order)
      : context_(context), dag_(dag), order_(order) {}

  void run() {
    for (NodeId id{0}; id.index < dag_.size(); ++id.index) {
      const Node& node = dag_[id];
      if (!node.is_needed || !node.is_instruction() || node.is_scheduled || is_free(node)) continue;
      if (is_step(dag_, node)) {
        steps_.push_back(id);
        continue;
      }
      if (node.instruction.is_terminator()) place_steps(node.glue);
      if (node.glue) place(node.glue);
      place(id);
    }
    place_steps({});
  }

 private:
  void place(NodeId id) {
    if (dag_[id].is_scheduled) return;
    append(context_, dag_, id);
    dag_[id].is_scheduled = true;
    if (order_) order_->push_back(id);
  }

  // A step goes before the block's last compare, unless that still wants the old value.
  void place_steps(NodeId compare) {
    const auto is_compared = [&](NodeId step) {
      const auto compared = dag_.inputs(compare ? dag_[compare].operands : Range{});
      return std::ranges::find(compared, dag_.input(step, 0), &Input::node) != compared.end();
    };
    for (const NodeId step : steps_) {
      if (!is_compared(step)) place(step);
    }
    for (const NodeId step : steps_) {
      if (dag_[step].is_scheduled) continue;
      place(compare);
      make_lea(dag_, step);
      place(step);
    }
    steps_.clear();
  }

  Context& context_;
  Dag& dag_;
  std::vector<NodeId>* order_;
  std::vector<NodeId> steps_;
};

}  // namespace

void schedule(Context& context, Dag& dag, std::vector<NodeId>* order) {
  Scheduler(context, dag, order).run();
}

}  // namespace rootwalk::isel
