#include "isel/control_flow/terminators.h"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "isel/control_flow/switch.h"
#include "isel/survey.h"

namespace rootwalk::isel {
namespace {

using machine::Edge;
using machine::Instruction;
using machine::Opcode;
using machine::Role;

// The DAG may have branched more than once, for a condition such as `a && b`. Each Branch but the
// last leaves early, for the target that its immediate names, and ends a machine block.
void end_branch(BlockWriter& blocks, std::span<const ir::BlockId> targets) {
  for (;;) {
    const std::span<const Instruction> code = blocks.instructions();
    const auto branch = std::ranges::find(code, Opcode::Branch, &Instruction::opcode);
    if (code.end() - branch <= 1) break;
    blocks.close_early(branch - code.begin() + 1, blocks.edge_to(targets[branch->immediate]));
  }
  blocks.close({blocks.edge_to(targets[0]), blocks.edge_to(targets[1])});
}

// The unwinder lands in a block of the invoke's own. That takes the exception from its registers,
// and passes it on to the IR's landing pad after the arguments for the phis.
void write_landing_block(Context& context, BlockWriter& blocks, ValueId pad) {
  const std::array caught_kinds = {Kind::I64, Kind::I32};  // The exception, and its selector.
  const std::array caught = {context.add_virtual(caught_kinds[0], pad),
                             context.add_virtual(caught_kinds[1], pad)};
  context.add_operand(caught[0], Role::Result, machine::Register::Rax);
  context.add_operand(caught[1], Role::Result, machine::Register::Rdx);
  context.append({.opcode = Opcode::LandingPad, .origin = pad});

  Edge edge = blocks.edge_to(context[pad].block);
  const std::span<const VirtualId> for_phis = context.out().arguments(edge);
  std::vector<VirtualId> arguments(for_phis.begin(), for_phis.end());
  if (context.values[pad].uses > 0) {
    // The pad may have any type. The parts that the unwinder has nothing for are 0.
    const std::vector<Part>& parts = context.shape_of(pad).parts;
    for (std::uint32_t part = 0; part < parts.size(); ++part) {
      if (part < caught.size() && parts[part].kind == caught_kinds[part]) {
        arguments.push_back(caught[part]);
      } else {
        arguments.push_back(context.virtual_of(context.module.zero(context[pad].type), part));
      }
    }
  }
  edge.arguments = context.out().value_pool.add(arguments);
  blocks.close_with_jump({edge});
}

void end_invoke(Context& context, BlockWriter& blocks, ValueId invoke) {
  const std::span<const ir::BlockId> targets = context.function().targets(invoke);
  const machine::BlockId landing = blocks.add_block(targets[1]);

  // Its own call is the last that it made, since copying a `byval` argument may take one too.
  machine::CallId call;
  for (const Instruction& instruction : blocks.instructions()) {
    if (instruction.opcode == Opcode::Call && instruction.origin == invoke) call = instruction.call;
  }
  if (call) {
    context.out().calls[call].landing_pad = landing;
    blocks.close_with_jump({blocks.edge_to(targets[0]), Edge{landing}});
  } else {
    // An intrinsic that became no call can't throw, and its pad is left with no way in.
    blocks.close_with_jump({blocks.edge_to(targets[0])});
  }

  blocks.open(landing);
  write_landing_block(context, blocks, landing_pad_of(context.function(), invoke));
}

}  // namespace

void end_block(Context& context, BlockWriter& blocks) {
  const ValueId terminator = blocks.terminator();
  const std::span<const ir::BlockId> targets = context.function().targets(terminator);
  blocks.collect_arguments();
  switch (context[terminator].opcode) {
    case ir::Opcode::Jump: blocks.close_with_jump({blocks.edge_to(targets[0])}); break;
    case ir::Opcode::Branch: end_branch(blocks, targets); break;
    case ir::Opcode::Switch: lower_switch(context, blocks); break;
    case ir::Opcode::Invoke: end_invoke(context, blocks, terminator); break;
    default: blocks.close({}); break;
  }
}

}  // namespace rootwalk::isel
