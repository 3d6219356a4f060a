#include "passes/prepare/isolate_invokes.h"

#include <span>
#include <vector>

#include "ir/edit.h"
#include "passes/basics/scan.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// Each of the blocks now between an invoke and its old landing pad gets a copy of the pad, and the
// old pad becomes a phi of the copies.
void copy_landing_pad(Function& function, BlockId old_block, std::span<const BlockId> new_blocks) {
  const ValueId pad = function.blocks[old_block].instructions[phis_of(function, old_block).size()];
  const std::vector<ValueId> clauses(function.operands(pad).begin(), function.operands(pad).end());
  std::vector<ValueId> copies;
  for (const BlockId block : new_blocks) {
    Value copy = function[pad];
    copy.suffix = Suffix::Edge;
    copy.block = block;
    copies.push_back(function.create(copy, clauses));
    std::vector<ValueId>& instructions = function.blocks[block].instructions;
    instructions.insert(instructions.begin(), copies.back());
  }

  if (function[pad].type == types::token) {  // No phi may have this type, and nothing needs one.
    std::erase(function.blocks[old_block].instructions, pad);
    function[pad].block = {};
    return;
  }
  function[pad].opcode = Opcode::Phi;
  function[pad].is_cleanup = false;
  function[pad].operands = function.operand_pool.add(copies);
  function[pad].targets = function.target_pool.add(new_blocks);
}

}  // namespace

void isolate_invokes(Function& function) {
  if (!has_instruction(function, Opcode::Invoke)) return;
  Table<BlockId, std::uint32_t> entries(function.blocks.size());
  for (const BlockId block : function.layout) {
    for (const BlockId successor : function.successors(block)) ++entries[successor];
  }

  std::vector<BlockEdge> normal_edges;
  std::vector<BlockEdge> unwind_edges;
  for (const BlockId block : function.layout) {
    const ValueId invoke = function.terminator(block);
    if (function[invoke].opcode != Opcode::Invoke) continue;
    // A hand-written statepoint's relocates are tied to the blocks that it has to itself.
    const auto needs_block = [&](BlockId to) {
      return entries[to] > 1 || (!phis_of(function, to).empty() && !function.is_statepoint(invoke));
    };
    const std::span<const BlockId> targets = function.targets(invoke);
    if (needs_block(targets[0])) normal_edges.push_back({block, targets[0]});
    if (needs_block(targets[1])) unwind_edges.push_back({block, targets[1]});
  }

  const std::vector<BlockId> new_pads = split_edges(function, unwind_edges);
  split_edges(function, normal_edges);
  std::vector<Groups<BlockId>::Entry> by_old_pad;
  by_old_pad.reserve(new_pads.size());
  for (std::size_t i = 0; i < new_pads.size(); ++i) {
    by_old_pad.emplace_back(unwind_edges[i].to.index, new_pads[i]);
  }
  const Groups<BlockId> pads_of(function.blocks.size(), by_old_pad);
  for (const BlockId block : function.layout) {
    if (!pads_of[block.index].empty()) copy_landing_pad(function, block, pads_of[block.index]);
  }
}

}  // namespace rootwalk::passes
