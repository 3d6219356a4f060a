#include "ir/edit.h"

#include <algorithm>
#include <utility>

#include "ir/graph.h"

namespace rootwalk::ir {

void insert_instructions(Function& function, std::span<const Insertion> insertions) {
  if (insertions.empty()) return;
  std::vector<Groups<ValueId>::Entry> entries;
  entries.reserve(insertions.size());
  Table<BlockId, bool> is_changed(function.blocks.size());
  for (const Insertion& insertion : insertions) {
    entries.emplace_back(insertion.before.index, insertion.instruction);
    is_changed[function[insertion.before].block] = true;
  }
  const Groups<ValueId> going_before(function.values.size(), entries);

  std::vector<ValueId> old;
  for (const BlockId block : function.layout) {
    if (!is_changed[block]) continue;
    old = function.blocks[block].instructions;
    function.blocks[block].instructions.clear();
    for (const ValueId instruction : old) {
      for (const ValueId added : going_before[instruction.index]) append(function, block, added);
      append(function, block, instruction);
    }
  }
}

void remove_instructions(Function& function, std::span<const ValueId> instructions) {
  if (instructions.empty()) return;
  for (const ValueId instruction : instructions) function[instruction].block = {};
  for (const BlockId block : function.layout) {
    std::erase_if(function.blocks[block].instructions,
                  [&](ValueId instruction) { return !function[instruction].block; });
  }
}

void replace_uses(Function& function, Table<ValueId, ValueId> replacements) {
  const auto is_replaced = [&](ValueId value) {
    return value.index < replacements.size() && replacements[value] && replacements[value] != value;
  };
  const auto replace = [&](ValueId& use) {
    ValueId last = use;
    while (is_replaced(last)) last = replacements[last];
    // Pointing the whole chain at its end keeps long chains from being walked again.
    while (use != last) use = std::exchange(replacements[use], last);
  };
  for (const BlockId block : function.layout) {
    for (const ValueId instruction : function.blocks[block].instructions) {
      for (ValueId& operand : function.operands(instruction)) replace(operand);
    }
  }
  for (Assignment& assignment : function.assignments) replace(assignment.value);
}

bool remove_unreachable_blocks(Function& function) {
  if (function.layout.size() <= 1) return false;
  const DepthFirstSearch search(control_flow_graph(function));
  if (search.visits.size() == function.layout.size()) return false;

  const auto is_reachable = [&](BlockId block) { return search.numbers[block.index] != no_index; };
  for (const BlockId block : function.layout) {
    if (is_reachable(block)) {
      for (const ValueId phi : phis_of(function, block)) {
        filter_phi_inputs(function, phi, is_reachable);
      }
    } else {
      for (const ValueId instruction : function.blocks[block].instructions) {
        function[instruction].block = {};
      }
      function.blocks[block].instructions.clear();
    }
  }
  std::erase_if(function.layout, [&](BlockId block) { return !is_reachable(block); });
  return true;
}

namespace {

struct SplitEdge {
  BlockEdge edge;
  BlockId middle;
  ValueId last_phi;  // The last phi given an input from `middle`, which may have only one.
};

BlockId make_middle_block(Function& function, BlockEdge edge) {
  const Position position = function[function.terminator(edge.from)].position;
  const BlockId middle = function.blocks.add(
      {.name = function.blocks[edge.to].name, .suffix = Suffix::Edge, .position = position});
  append(function, middle,
         function.create({.opcode = Opcode::Jump, .position = position}, {}, {&edge.to, 1}));
  return middle;
}

}  // namespace

std::vector<BlockId> split_edges(Function& function, std::span<const BlockEdge> edges) {
  if (edges.empty()) return {};
  std::vector<BlockId> middles;
  std::vector<SplitEdge> splits;
  for (const BlockEdge edge : edges) {
    middles.push_back(make_middle_block(function, edge));
    splits.push_back({edge, middles.back()});
  }
  std::ranges::sort(splits, {}, &SplitEdge::edge);
  const auto find = [&](BlockEdge edge) {
    const auto found = std::ranges::lower_bound(splits, edge, {}, &SplitEdge::edge);
    return found != splits.end() && found->edge == edge ? &*found : nullptr;
  };

  std::vector<BlockId> layout;
  layout.reserve(function.layout.size() + edges.size());
  for (const BlockId block : function.layout) {
    for (const ValueId phi : phis_of(function, block)) {
      filter_phi_inputs(function, phi, [&](BlockId& from) {
        SplitEdge* split = find({from, block});
        if (split == nullptr) return true;
        from = split->middle;
        return std::exchange(split->last_phi, phi) != phi;
      });
    }
    for (BlockId& target : function.targets(function.terminator(block))) {
      if (const SplitEdge* split = find({block, target})) target = split->middle;
    }
    layout.push_back(block);
    auto split = std::ranges::lower_bound(splits, BlockEdge{block, {0}}, {}, &SplitEdge::edge);
    for (; split != splits.end() && split->edge.from == block; ++split) {
      layout.push_back(split->middle);
    }
  }
  function.layout = std::move(layout);
  return middles;
}

}  // namespace rootwalk::ir
