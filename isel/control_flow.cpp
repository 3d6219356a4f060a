#include "isel/control_flow.h"

#include <array>

namespace rootwalk::isel {

using ir::Opcode;
using machine::Edge;

namespace {

ValueId landing_pad_of(const ir::Function& function, ir::BlockId block) {
  for (const ValueId id : function.blocks[block].instructions) {
    if (function[id].opcode == Opcode::LandingPad) return id;
    if (function[id].opcode != Opcode::Phi) break;
  }
  return {};
}

}  // namespace

void ControlFlow::begin_function() {
  const ir::Function& function = context_.function();
  machine::Function& out = context_.out();
  std::vector<Groups<PhiInput>::Entry> inputs;
  for (const ir::BlockId block : context_.order) {
    const std::uint32_t first = out.value_pool.size();
    for (const ValueId id : function.blocks[block].instructions) {
      const Opcode opcode = function[id].opcode;
      if (opcode != Opcode::Phi && opcode != Opcode::LandingPad) break;
      const ValueInfo& info = context_.values[id];
      if (info.needs_no_code || info.uses == 0) continue;
      for (std::uint32_t part = 0; part < context_.shape_of(id).parts.size(); ++part) {
        out.value_pool.push(context_.virtual_of(id, part));
      }
      const auto sources = function.targets(id);
      for (std::size_t index = 0; index < sources.size(); ++index) {
        inputs.emplace_back(sources[index].index, PhiInput{id, function.operands(id)[index]});
      }
    }
    out.blocks[context_.block_of[block]].parameters = out.value_pool.since(first);
  }
  inputs_from_.assign(function.blocks.size(), inputs);
  arguments_to_.assign(function.blocks.size());
  mark_cold_blocks();
}

bool ControlFlow::is_seldom_run(ir::BlockId block) const {
  const ir::Function& function = context_.function();
  for (const ValueId id : function.blocks[block].instructions) {
    const ir::Value& value = function[id];
    if (value.opcode == Opcode::LandingPad || value.opcode == Opcode::Unreachable) return true;
    if (!value.is_call()) continue;
    const ir::GlobalId callee = ir::direct_callee(context_.module, function, id);
    if (!callee) continue;
    const ir::Global& global = context_.module.globals[callee];
    if (global.name == "rw_safepoint" || global.intrinsic == ir::Intrinsic::Deoptimize ||
        context_.module.attribute_lists[global.attributes].function.has(ir::Attribute::Cold)) {
      return true;
    }
  }
  return false;
}

// A block is cold if it is a poll's slow path, a handler or a dead end, or if only cold blocks
// lead to it.
void ControlFlow::mark_cold_blocks() {
  auto& blocks = context_.out().blocks;
  for (machine::Block& block : blocks) block.is_cold = block.origin != ir::entry_block;
  for (const ir::BlockId block : context_.order) {
    bool& is_cold = blocks[context_.block_of[block]].is_cold;
    if (is_cold) continue;
    const auto successors = context_.function().successors(block);
    for (const ir::BlockId successor : successors) {
      bool& is_successor_cold = blocks[context_.block_of[successor]].is_cold;
      // A block that must follow a warm one is warm, whatever is in it.
      if (is_successor_cold) is_successor_cold = successors.size() > 1 && is_seldom_run(successor);
    }
  }
}

void ControlFlow::begin_block(ir::BlockId block) {
  block_ = block;
  open(context_.block_of[block]);
}

machine::BlockId ControlFlow::add_block(ir::BlockId origin) {
  auto& blocks = context_.out().blocks;
  return blocks.add({.origin = origin, .is_cold = blocks[context_.block_of[origin]].is_cold});
}

void ControlFlow::open(machine::BlockId block) {
  open_block_ = block;
  first_instruction_ = context_.out().instruction_pool.size();
}

void ControlFlow::close(std::span<const Edge> successors) {
  machine::Function& out = context_.out();
  out.blocks[open_block_].instructions = out.instruction_pool.since(first_instruction_);
  out.blocks[open_block_].successors = out.edge_pool.add(successors);
}

void ControlFlow::jump(std::span<const Edge> successors) {
  context_.append(
      {.opcode = machine::Opcode::Jump, .origin = context_.function().terminator(block_)}, {});
  close(successors);
}

// The inputs come grouped by target and in the order of its phis, with one for each edge.
void ControlFlow::collect_edge_arguments() {
  Pool<VirtualId>& pool = context_.out().value_pool;
  for (const ir::BlockId target : context_.function().successors(block_))
    arguments_to_[target] = {};
  ValueId previous;
  for (const auto& [phi, value] : inputs_from_[block_.index]) {
    if (phi == previous) continue;
    previous = phi;
    Range& arguments = arguments_to_[context_[phi].block];
    if (arguments.count == 0) arguments.first = pool.size();
    for (std::uint32_t part = 0; part < context_.shape_of(phi).parts.size(); ++part) {
      pool.push(context_.virtual_of(value, part));
      ++arguments.count;
    }
  }
}

void ControlFlow::end_block() {
  const ir::Function& function = context_.function();
  const ValueId terminator = function.terminator(block_);
  const auto targets = function.targets(terminator);
  collect_edge_arguments();
  switch (function[terminator].opcode) {
    case Opcode::Jump: jump(std::array{edge_to(targets[0])}); break;
    case Opcode::Branch: end_branch(targets); break;
    case Opcode::Switch: lower_switch(terminator); break;
    case Opcode::Invoke: end_invoke(terminator); break;
    default: close({}); break;
  }
}

// The selector may have branched more than once. Each Branch but the last leaves early, for the
// target that its immediate names, and ends a machine block.
void ControlFlow::end_branch(std::span<const ir::BlockId> targets) {
  machine::Function& out = context_.out();
  for (std::uint32_t at = first_instruction_; at + 1 < out.instruction_pool.size(); ++at) {
    const machine::Instruction& early = out.instruction_pool[Range{at, 1}][0];
    if (early.opcode != machine::Opcode::Branch) continue;
    const Edge rest{add_block(block_)};
    close(std::array{edge_to(targets[early.immediate]), rest});
    out.blocks[open_block_].instructions.count = at + 1 - first_instruction_;
    open_block_ = rest.target;
    first_instruction_ = at + 1;
  }
  close(std::array{edge_to(targets[0]), edge_to(targets[1])});
}

// The unwinder lands in a block of the invoke's own, which takes the exception from its registers
// and passes it on to the IR's pad as if it were one more phi.
void ControlFlow::end_invoke(ValueId invoke) {
  const ir::Function& function = context_.function();
  machine::Function& out = context_.out();
  const Edge normal = edge_to(function.targets(invoke)[0]);
  const ir::BlockId target = function.targets(invoke)[1];
  const machine::BlockId landing = add_block(target);

  machine::CallId call;
  for (const auto& instruction :
       out.instruction_pool[out.instruction_pool.since(first_instruction_)]) {
    if (instruction.opcode == machine::Opcode::Call && instruction.origin == invoke)
      call = instruction.call;
  }
  if (call) out.calls[call].landing_pad = landing;
  // An intrinsic that became no call can't throw, and its pad is left with no way in.
  const std::array both = {normal, Edge{landing}};
  jump(std::span(both).first(call ? 2 : 1));

  open(landing);
  const ValueId pad = landing_pad_of(function, target);
  const std::array caught = {context_.add_virtual(Kind::I64, pad),
                             context_.add_virtual(Kind::I32, pad)};
  context_.append({.opcode = machine::Opcode::LandingPad, .origin = pad},
                  {{caught[0], machine::Role::Result, machine::Register::Rax},
                   {caught[1], machine::Role::Result, machine::Register::Rdx}});
  Edge edge = edge_to(target);
  const auto phis = out.arguments(edge);
  std::vector<VirtualId> arguments(phis.begin(), phis.end());
  if (context_.values[pad].uses > 0) {
    const std::vector<Part>& parts = context_.shape_of(pad).parts;
    for (std::uint32_t part = 0; part < parts.size(); ++part) {
      const bool is_caught =
          part < caught.size() && parts[part].kind == (part == 0 ? Kind::I64 : Kind::I32);
      arguments.push_back(
          is_caught ? caught[part]
                    : context_.virtual_of(context_.module.zero(function[pad].type), part));
    }
  }
  edge.arguments = out.value_pool.add(arguments);
  jump(std::array{edge});
}

}  // namespace rootwalk::isel
