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
      return bank_of(node.kind) == machine::Bank::Sse
                 ? context.virtual_of(context.literal(bits))
                 : context.virtual_of_number(static_cast<std::int64_t>(bits));
    }
    case Op::Symbol: return context.virtual_of(Recipe{Recipe::Kind::Symbol, node.id, node.value});
    case Op::FrameAddress:
      return context.virtual_of(Recipe{Recipe::Kind::Slot, node.id, node.value});
    default: node.held_in = context.add_virtual(node.kind, node.origin); return node.held_in;
  }
}

// A division or a wide multiplication leaves its two answers in rax and rdx.
Register result_register(Op op) {
  if (op == Op::UDiv || op == Op::SDiv) return Register::Rax;
  const bool is_upper =
      op == Op::URem || op == Op::SRem || op == Op::MulHighUnsigned || op == Op::MulHighSigned;
  return is_upper ? Register::Rdx : Register::None;
}

// An *increment* adds a constant to a value, for the next block's sake alone. Made last, it can
// overwrite the old value, and then a loop needs no move on its back edge.
bool is_increment(const Dag& dag, NodeId id) {
  const machine::Instruction& instruction = dag[id].instruction;
  const bool adds_immediate = instruction.opcode == machine::Opcode::Add &&
                              instruction.has_immediate && !instruction.has_memory();
  return adds_immediate && dag.is(id, Op::Add) && dag[id].is_pinned && dag[id].uses == 0;
}

// The one addition that may come between a compare and its branch, since it leaves the flags alone.
void make_lea(Dag& dag, NodeId increment) {
  machine::Instruction& instruction = dag[increment].instruction;
  instruction = {.opcode = machine::Opcode::Lea,
                 .size = instruction.size,
                 .address = {machine::AddressKind::Registers, 1, instruction.immediate}};
  dag[increment].operands =
      dag.add_operands(std::array{Input{dag.inputs(dag[increment].operands)[0].node, Role::Base}});
}

void append(Context& context, Dag& dag, NodeId id) {
  const Node& node = dag[id];
  if (node.kind != Kind::None) {
    context.add_operand(virtual_of(context, dag, id), Role::Result, result_register(node.op));
  }
  // A call's results are the nodes that come straight after it.
  for (NodeId next{id.index + 1}; next.index < dag.size(); ++next.index) {
    if (dag[next].op != Op::Result) break;
    const auto reg = static_cast<Register>(dag[next].value);
    context.add_operand(virtual_of(context, dag, next), Role::Result, reg);
  }
  for (const Input& operand : dag.inputs(node.operands)) {
    context.add_operand(virtual_of(context, dag, operand.node), operand.role, operand.reg);
  }
  machine::Instruction instruction = node.instruction;
  instruction.origin = node.origin;
  context.append(instruction);
}

class Scheduler {
 public:
  Scheduler(Context& context, Dag& dag, std::vector<NodeId>* order)
      : context_(context), dag_(dag), order_(order) {}

  void run() {
    for (NodeId id{0}; id.index < dag_.size(); ++id.index) {
      const Node& node = dag_[id];
      if (!node.is_needed || !node.is_instruction() || node.is_scheduled || is_free(node)) continue;
      if (is_increment(dag_, id)) {
        increments_.push_back(id);
        continue;
      }
      if (node.instruction.is_terminator()) place_increments(node.glue);
      if (node.glue) place(node.glue);
      place(id);
    }
    place_increments({});
  }

 private:
  void place(NodeId id) {
    if (dag_[id].is_scheduled) return;
    append(context_, dag_, id);
    dag_[id].is_scheduled = true;
    if (order_) order_->push_back(id);
  }

  // An increment goes before the block's last compare, unless that still wants the old value.
  void place_increments(NodeId compare) {
    const auto is_compared = [&](NodeId increment) {
      const auto compared = dag_.inputs(compare ? dag_[compare].operands : Range{});
      return std::ranges::find(compared, dag_.input(increment, 0), &Input::node) != compared.end();
    };
    for (const NodeId increment : increments_) {
      if (!is_compared(increment)) place(increment);
    }
    for (const NodeId increment : increments_) {
      if (dag_[increment].is_scheduled) continue;
      place(compare);
      make_lea(dag_, increment);
      place(increment);
    }
    increments_.clear();
  }

  Context& context_;
  Dag& dag_;
  std::vector<NodeId>* order_;
  std::vector<NodeId> increments_;
};

}  // namespace

void schedule(Context& context, Dag& dag, std::vector<NodeId>* order) {
  Scheduler(context, dag, order).run();
}

}  // namespace rootwalk::isel
