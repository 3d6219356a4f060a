#include "regalloc/stores.h"

#include <algorithm>

namespace rootwalk::regalloc {
namespace {

Register register_of(std::span<const Location> held, VirtualId value) {
  const auto found =
      std::find_if(held.begin(), held.end(), [&](Location each) { return each.value == value; });
  return found == held.end() ? Register::None : found->reg;
}

// A value that one block leaves in a register, and the next expects in its slot.
void add_edge_evictions(const machine::Function& function, const Flow& flow,
                        const Intervals& intervals, Scanned& scanned) {
  for (const ir::Node node : flow.order()) {
    const BlockId block{node};
    const Range code = scanned.blocks[block].code;
    for (const machine::Edge& edge : function.successors(block)) {
      // A block with one way in starts with all that it needs of its predecessor's registers.
      if (flow.graph.predecessors(edge.target.index).size() == 1 && edge.arguments.count == 0)
        continue;
      const auto expected = scanned.held[scanned.blocks[edge.target].at_entry];
      for (const Location& held : scanned.held[scanned.blocks[block].at_exit]) {
        if (intervals[held.value].block == edge.target ||
            !intervals.is_live(held.value, intervals.span_of(edge.target).begin) ||
            register_of(expected, held.value) != Register::None) {
          continue;
        }
        scanned.evictions.push_back({held.value, held.reg, block, code.first + code.count - 1});
      }
    }
  }
}

// What follows an invoke's call in its block is not on the way to the landing pad.
bool follows_invoke(const machine::Function& function, const Scanned& scanned,
                    const Sighting& moment) {
  const Range code = scanned.blocks[moment.block].code;
  const auto instructions = scanned.code[code];
  const bool has_pad = instructions.back().opcode == machine::Opcode::Jump &&
                       function.successors(moment.block).size() == 2;
  if (!has_pad) return false;
  std::uint32_t call = code.count - 1;
  while (call > 0 &&
         !(instructions[call].call && function.calls[instructions[call].call].landing_pad))
    --call;
  return moment.at > code.first + call;
}

struct Evicted {
  ir::Node dominator = no_index;
  bool is_everywhere_cold = true;
  std::uint32_t first = 0;  // Its earliest eviction.
};

}  // namespace

std::vector<Sighting> place_stores(const machine::Function& function, const Flow& flow,
                                   const Intervals& intervals, Scanned& scanned) {
  add_edge_evictions(function, flow, intervals, scanned);
  const std::vector<Sighting>& evictions = scanned.evictions;
  if (evictions.empty()) return {};

  Table<VirtualId, Evicted> evicted(function.virtuals.size());
  for (std::uint32_t index = 0; index < evictions.size(); ++index) {
    const Sighting& eviction = evictions[index];
    Evicted& summary = evicted[eviction.value];
    if (summary.dominator == no_index)
      summary = {.dominator = eviction.block.index, .first = index};
    if (eviction.at < evictions[summary.first].at) summary.first = index;
    summary.dominator = flow.dominators.common(summary.dominator, eviction.block.index);
    summary.is_everywhere_cold &= function.blocks[eviction.block].is_cold;
  }

  std::vector<Sighting> stores;
  for (std::uint32_t index = 0; index < evictions.size(); ++index) {
    const Sighting& eviction = evictions[index];
    const VirtualId value = eviction.value;
    const Evicted& summary = evicted[value];
    const Sighting& definition = scanned.definitions[value];
    if (intervals[value].is_updated_in_register) {
      stores.push_back(eviction);
      continue;
    }
    if (definition.reg == Register::None) continue;
    // Several stores that seldom run are cheaper than one that always does.
    if (summary.is_everywhere_cold) {
      stores.push_back(eviction);
      continue;
    }
    if (index != summary.first) continue;

    ir::Node block = summary.dominator;
    for (ir::LoopId loop; (loop = flow.loops.innermost(block)) &&
                          !flow.loops.contains(loop, definition.block.index);) {
      block = flow.dominators.immediate(flow.loops[loop].header);
    }
    if (block == eviction.block.index && !follows_invoke(function, scanned, eviction)) {
      stores.push_back(eviction);
    } else if (block == definition.block.index) {
      stores.push_back(definition);
    } else {
      // Nothing has evicted it on the first way here, so the block begins with it in a register.
      const Scanned::Block& chosen = scanned.blocks[BlockId{block}];
      stores.push_back({value, register_of(scanned.held[chosen.at_entry], value), BlockId{block},
                        chosen.code.first});
    }
  }
  std::sort(stores.begin(), stores.end(), [](const Sighting& a, const Sighting& b) {
    return std::pair(a.at, a.value) < std::pair(b.at, b.value);
  });
  return stores;
}

}  // namespace rootwalk::regalloc
