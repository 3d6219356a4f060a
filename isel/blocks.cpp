// Machine blocks, and the edges between them.
//
// Machine code has no phis. A block has *parameters*, and each edge into it passes *arguments*:
//
//     loop:                                          bb1(v1):
//       %i = phi [0, %entry], [%next, %loop]           ...
//       br label %loop                                 jump bb1(v2)
#include <algorithm>
#include <vector>

#include "isel/context.h"

namespace rootwalk::isel {
namespace {

using ir::Opcode;
using machine::Edge;

bool is_seldom_run(const Context& context, ValueId instruction) {
  const ir::Value& value = context[instruction];
  if (value.opcode == Opcode::LandingPad || value.opcode == Opcode::Unreachable) {
    return true;
  }
  if (!value.is_call()) return false;
  const ir::GlobalId callee = ir::direct_callee(context.module, context.function(), instruction);
  if (!callee) return false;
  const ir::Global& global = context.module.globals[callee];
  return global.name == "rw_safepoint" || global.intrinsic == ir::Intrinsic::Deoptimize ||
         context.module.attribute_lists[global.attributes].function.has(ir::Attribute::Cold);
}

bool is_seldom_run(const Context& context, ir::BlockId block) {
  return std::ranges::any_of(context.function().blocks[block].instructions,
                             [&](ValueId id) { return is_seldom_run(context, id); });
}

// Guesses which blocks are *cold*: seldom run. The allocator moves work into those and out of the
// others, and they are laid out last. That is what makes a poll cheap, since only its slow path
// then stores and reloads the roots.
//
// A block is cold if it is a poll's slow path, a handler or a dead end, or if only cold blocks lead
// to it. So every block starts cold, and warmth spreads forward from the entry.
void mark_cold_blocks(Context& context) {
  auto& blocks = context.out().blocks;
  for (machine::Block& block : blocks) block.is_cold = block.origin != ir::entry_block;
  for (const ir::BlockId block : context.order) {
    if (blocks[context.block_of[block]].is_cold) continue;
    const std::span<const ir::BlockId> successors = context.function().successors(block);
    for (const ir::BlockId successor : successors) {
      bool& is_cold = blocks[context.block_of[successor]].is_cold;
      // A block that must follow a warm one is warm, whatever is in it.
      if (is_cold) is_cold = successors.size() > 1 && is_seldom_run(context, successor);
    }
  }
}

}  // namespace

// A block has parameters for each phi that is read. A landing pad counts as one more phi,
// whose input comes from the unwinder.
void BlockWriter::begin_function() {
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
      for (std::uint32_t part = 0; part < context_.virtual_count(id); ++part) {
        out.value_pool.push(context_.virtual_of(id, part));
      }
      const std::span<const ir::BlockId> sources = function.targets(id);
      for (std::size_t index = 0; index < sources.size(); ++index) {
        inputs.emplace_back(sources[index].index, PhiInput{id, function.operands(id)[index]});
      }
    }
    out.blocks[context_.block_of[block]].parameters = out.value_pool.since(first);
  }
  inputs_from_.assign(function.blocks.size(), inputs);
  arguments_to_.assign(function.blocks.size());
  mark_cold_blocks(context_);
}

void BlockWriter::begin_block(ir::BlockId block) {
  block_ = block;
  open(context_.block_of[block]);
}

// The inputs come grouped by successor, and in the order of its phis.
void BlockWriter::collect_arguments() {
  for (const ir::BlockId successor : context_.function().successors(block_)) {
    arguments_to_[successor] = {};
  }
  Pool<VirtualId>& pool = context_.out().value_pool;
  ValueId previous_phi;
  for (const auto& [phi, value] : inputs_from_[block_.index]) {
    if (phi == previous_phi) continue;  // Two edges to one block carry the same value.
    previous_phi = phi;
    Range& arguments = arguments_to_[context_[phi].block];
    if (arguments.count == 0) arguments.first = pool.size();
    for (std::uint32_t part = 0; part < context_.virtual_count(phi); ++part) {
      pool.push(context_.virtual_of(value, part));
      ++arguments.count;
    }
  }
}

machine::BlockId BlockWriter::add_block(ir::BlockId origin) {
  auto& blocks = context_.out().blocks;
  return blocks.add({.origin = origin, .is_cold = blocks[context_.block_of[origin]].is_cold});
}

void BlockWriter::open(machine::BlockId block) {
  open_block_ = block;
  first_instruction_ = context_.out().instruction_pool.size();
}

void BlockWriter::close(std::span<const Edge> successors) {
  machine::Function& out = context_.out();
  out.blocks[open_block_].instructions = out.instruction_pool.since(first_instruction_);
  out.blocks[open_block_].successors = out.edge_pool.add(successors);
}

void BlockWriter::close_early(std::uint32_t count, Edge taken) {
  const machine::BlockId rest = add_block();
  close({taken, Edge{rest}});
  context_.out().blocks[open_block_].instructions.count = count;
  open_block_ = rest;
  first_instruction_ += count;
}

}  // namespace rootwalk::isel
