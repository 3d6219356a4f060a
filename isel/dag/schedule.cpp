// Scheduling: from the matched DAG to a list of machine instructions.
//
// Any order that respects the edges would be correct, and a processor that executes out of order
// gains little from a clever one. So nodes go in the order of the source, which keeps live ranges
// as short as the program had them, and keeps every use of a reference on its own side of a
// statepoint. A glued node goes right before the node that it is glued to. Leaves go nowhere, since
// the allocator makes a constant wherever it wants one. And the matcher may ask for a node to be
// put off until the end of the block (see Timing).

#include <vector>

#include "isel/dag/dag.h"

namespace rootwalk::isel {
namespace {

using machine::Role;

// The virtual register that holds a node's result.
VirtualId virtual_of(Context& context, Dag& dag, NodeId id) {
  Node& node = dag[id];
  if (node.held_in) return node.held_in;
  if (node.timing == Timing::Never) return virtual_of(context, dag, dag.input(id, 0));
  if (node.op == Op::Constant) {
    const std::uint64_t bits = dag.unsigned_value(id);
    return is_floating(node.kind) ? context.virtual_of(context.literal(bits))
                                  : context.virtual_of_number(static_cast<std::int64_t>(bits));
  }
  if (node.op == Op::Symbol) return context.virtual_of({Recipe::Kind::Symbol, node.id, node.value});
  if (node.op == Op::FrameAddress) {
    return context.virtual_of({Recipe::Kind::Slot, node.id, node.value});
  }
  node.held_in = context.add_virtual(node.kind, node.origin);
  return node.held_in;
}

void append(Context& context, Dag& dag, NodeId id) {
  const auto add_result = [&](NodeId result) {
    context.add_operand(virtual_of(context, dag, result), Role::Result, dag[result].reg);
  };
  const Node& node = dag[id];
  if (node.kind != Kind::None) add_result(id);
  // A call's results are the nodes that come straight after it.
  for (NodeId next{id.index + 1}; next.index < dag.size(); ++next.index) {
    if (dag[next].op != Op::Result) break;
    add_result(next);
  }
  for (const Input& operand : dag.inputs(node.operands)) {
    context.add_operand(virtual_of(context, dag, operand.node), operand.role, operand.reg);
  }
  machine::Instruction instruction = node.instruction;
  instruction.origin = node.origin;
  context.append(instruction);
}

}  // namespace

void schedule(Context& context, Dag& dag) {
  std::uint32_t count = 0;
  const auto place = [&](NodeId id) {
    if (!id || dag[id].is_scheduled()) return;
    append(context, dag, id);
    dag[id].position = count++;
  };
  std::vector<NodeId> late;
  std::vector<NodeId> last;
  const auto place_all = [&](std::vector<NodeId>& put_off) {
    for (const NodeId id : put_off) place(id);
    put_off.clear();
  };

  for (const NodeId id : dag.ids()) {
    const Node& node = dag[id];
    if (!node.is_needed || node.has(OpInfo::no_instruction)) continue;
    switch (node.timing) {
      case Timing::InOrder:
        if (node.has(OpInfo::terminator)) place_all(late);
        place(node.glue);
        if (node.has(OpInfo::terminator)) place_all(last);
        place(id);
        break;
      case Timing::Late: late.push_back(id); break;
      case Timing::Last: last.push_back(id); break;
      case Timing::Never: break;
    }
  }
  place_all(late);  // A plain jump or a switch has no node.
}

}  // namespace rootwalk::isel
