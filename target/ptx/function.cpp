// Writes a function: its declarations, and then each block's DAG and the edges that leave it.
//
// PTX has no phis, and a register may be written many times. So a phi is a register, and each edge
// into its block sets that before it jumps:
//
//     %i = phi [0, %entry], [%next, %loop]        mov.b32 %r1, %r2;
//     br label %loop                              bra %bb1;

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "ir/prose.h"
#include "target/ptx/parts.h"

namespace rootwalk::ptx {

using namespace isel;

struct Writer::State {
  explicit State(ir::Module& module) : context(module, {}, {}), globals(module) {}

  std::vector<Line> write_function() {
    lowering.begin_function();
    survey(context);
    blocks.begin_function();
    for (const ir::BlockId block : context.order) write_block(block);

    // Only now is it known how many registers there are.
    std::vector<Line> lines;
    const std::string header = globals.header(context.function().global);
    for (const std::string_view line : split(header, "\n")) lines.push_back({std::string(line)});
    lines.push_back({"{"});
    for (const std::string_view line : scratch_registers)
      lines.push_back({fmt::format("  {}", line)});
    if (const std::size_t count = context.out().virtuals.size(); count > 0) {
      lines.push_back({fmt::format("  .reg .b32 %r<{}>;", count)});
      lines.push_back({fmt::format("  .reg .b64 %rd<{}>;", count)});
    }
    for (const SlotId id : context.out().frame.slots.ids()) {
      const machine::Slot& slot = context.out().frame.slots[id];
      lines.push_back({fmt::format("  .local .align {} .b8 %slot{}[{}];", slot.alignment, id.index,
                                   std::max(slot.size, 1U))});
    }
    for (Line& line : printer.take_lines()) lines.push_back(std::move(line));
    lines.push_back({"}"});
    return lines;
  }

  void write_block(ir::BlockId block) {
    const ir::Function& function = context.function();
    DagAccount* account =
        context.account ? &context.account->dags.emplace_back(DagAccount{block}) : nullptr;
    blocks.begin_block(block);
    builder.build(function.blocks[block].instructions, block == ir::entry_block, account);
    if (account) account->combined = picture_before_matching(context, dag, {});
    blocks.collect_arguments();

    printer.set_origin(block, {});
    if (block != ir::entry_block) printer.add(label(block) + ":");
    printer.mark_needed();
    const std::span<const ir::BlockId> successors = function.successors(block);
    for (const NodeId id : dag.ids()) {
      if (!dag[id].is_needed) continue;
      printer.set_origin(block, dag[id].origin);
      if (dag[id].op == Op::Branch) {
        printer.test(dag.input(id, 0));
        jump_if(successors[dag[id].value]);
      } else {
        printer.print(id);
      }
    }

    // The last Branch node is taken if the condition holds, and a switch's first target is its
    // default.
    const ValueId last = blocks.terminator();
    printer.set_origin(block, last);
    if (function[last].opcode == ir::Opcode::Switch) test_cases(last);
    if (!successors.empty()) jump(successors[function[last].opcode == ir::Opcode::Branch ? 1 : 0]);
  }

  void test_cases(ValueId choice) {
    const std::span<const ValueId> operands = context.function().operands(choice);
    const unsigned bits = bits_of(integer_kind(context.type_of(operands[0]).bits));
    const std::string value = fmt::format("%t{}", bits);
    printer.move(value, bits, context.virtual_of(operands[0]));
    for (std::size_t index = 1; index < operands.size(); ++index) {
      const std::int64_t number = sign_extend(context.module.constants[operands[index]].low, bits);
      printer.add(fmt::format("setp.eq.b{} %p, {}, {}", bits, value, number));
      jump_if(context.function().targets(choice)[index]);
    }
  }

  // Edges.

  std::string label(ir::BlockId block) const {
    return "%" + machine::name(context.block_of[block]);
  }

  // On `%p`. The phis must be set only if the edge is taken.
  void jump_if(ir::BlockId target) {
    if (blocks.edge_to(target).arguments.count == 0) return printer.add("@%p bra " + label(target));
    const std::string otherwise = fmt::format("%else{}", skip_count++);
    printer.add("@!%p bra " + otherwise);
    jump(target);
    printer.add(otherwise + ":");
  }

  // All of a block's phis change at once, so one that is given to another is first put aside.
  void jump(ir::BlockId target) {
    const machine::Edge edge = blocks.edge_to(target);
    const std::span<const VirtualId> phis = context.out().parameters(edge.target);
    const std::span<const VirtualId> given = context.out().arguments(edge);
    const std::set<VirtualId> is_phi(phis.begin(), phis.end());
    std::vector<VirtualId> sources(given.begin(), given.end());
    for (VirtualId& source : sources) {
      if (!is_phi.contains(source)) continue;
      const VirtualId aside = context.add_virtual(integer_kind(printer.bits(source)), {});
      printer.move(printer.name(aside), printer.bits(aside), std::exchange(source, aside));
    }
    for (std::size_t index = 0; index < phis.size(); ++index) {
      printer.move(printer.name(phis[index]), printer.bits(phis[index]), sources[index]);
    }
    printer.add("bra " + label(target));
  }

  Context context;
  Globals globals;
  machine::Function current;  // Of which we use the virtual registers, slots, symbols and calls.
  CallLowering lowering{context, named_parameters};
  StatepointPlan no_statepoints;
  BlockWriter blocks{context};
  Dag dag{context};
  Builder builder{context, hooks, lowering, no_statepoints, dag};
  Printer printer{context, dag, globals};
  unsigned skip_count = 0;
  std::string bodies;
};

Writer::Writer(ir::Module& module) {
  refuse_unsupported(module);
  state_ = std::make_unique<State>(module);
}

Writer::~Writer() = default;

std::vector<Line> Writer::add(ir::FunctionId function, Account* account) {
  state_->context.begin(function, state_->current, account);
  std::vector<Line> lines = state_->write_function();
  state_->bodies += '\n';
  for (const Line& line : lines) state_->bodies += line.text + '\n';
  return lines;
}

std::string Writer::finish() {
  return "// Made by rootwalk.\n.version 7.8\n.target sm_90\n.address_size 64\n\n" +
         state_->globals.declarations() + state_->bodies;
}

}  // namespace rootwalk::ptx
