#include "passes/prepare/isolate_invokes.h"

#include <span>
#include <vector>

#include "ir/edit.h"
#include "passes/basics/queries.h"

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

void copy_landing_pads(Function& function, std::span<const BlockEdge> edges,
                       std::span<const BlockId> new_blocks) {
  std::vector<Groups<BlockId>::Entry> entries;
  entries.reserve(edges.size());
  for (std::size_t i = 0; i < edges.size(); ++i) {
    entries.emplace_back(edges[i].to.index, new_blocks[i]);
  }
  const Groups<BlockId> leading_to(function.blocks.size(), entries);
  for (const BlockId block : function.layout) {
    const std::span<const BlockId> new_pads = leading_to[block.index];
    if (!new_pads.empty()) copy_landing_pad(function, block, new_pads);
  }
}

}  // namespace

void isolate_invokes(Function& function) {
  if (!has_instruction(function, Opcode::Invoke)) return;
  Table<BlockId, std::uint32_t> edges_into(function.blocks.size());
  for (const BlockId block : function.layout) {
    for (const BlockId successor : function.successors(block)) ++edges_into[successor];
  }

  std::vector<BlockEdge> normal_edges;
  std::vector<BlockEdge> unwind_edges;
  for (const BlockId block : function.layout) {
    const ValueId invoke = function.terminator(block);
    if (function[invoke].opcode != Opcode::Invoke) continue;
    const auto needs_block = [&](BlockId to) {
      if (edges_into[to] > 1) return true;
      // A hand-written statepoint's relocates are tied to the blocks that it has to itself.
      return !phis_of(function, to).empty() && !function.is_statepoint(invoke);
    };
    const std::span<const BlockId> targets = function.targets(invoke);
    if (needs_block(targets[0])) normal_edges.push_back({block, targets[0]});
    if (needs_block(targets[1])) unwind_edges.push_back({block, targets[1]});
  }

  const std::vector<BlockId> new_pads = split_edges(function, unwind_edges);
  split_edges(function, normal_edges);
  copy_landing_pads(function, unwind_edges, new_pads);
}

}  // namespace rootwalk::passes
