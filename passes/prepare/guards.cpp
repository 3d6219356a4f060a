#include "passes/prepare/guards.h"

#include <array>
#include <utility>
#include <vector>

#include "ir/edit.h"
#include "ir/graph.h"

namespace rootwalk::passes {

using namespace ir;

Table<ValueId, ValueId> find_places_after(Function& function,
                                          std::span<const ValueId> instructions) {
  const Graph graph = control_flow_graph(function);
  std::vector<BlockEdge> shared;
  for (const ValueId id : instructions) {
    if (function[id].opcode != Opcode::Invoke) continue;
    const BlockId normal = function.targets(id)[0];
    if (graph.predecessors(normal.index).size() > 1) shared.push_back({function[id].block, normal});
  }
  sort_unique(shared);
  split_edges(function, shared);

  Table<ValueId, ValueId> after(function.values.size());
  Table<BlockId, ValueId> first(function.blocks.size());
  for (const BlockId block : function.layout) {
    const std::vector<ValueId>& code = function.blocks[block].instructions;
    for (std::size_t i = code.size(); i-- > 0;) {
      after[code[i]] = first[block];
      const Opcode opcode = function[code[i]].opcode;
      if (opcode != Opcode::Phi && opcode != Opcode::GcResult && opcode != Opcode::GcRelocate) {
        first[block] = code[i];
      }
    }
  }
  for (const ValueId id : instructions) {
    if (function[id].opcode == Opcode::Invoke) after[id] = first[function.targets(id)[0]];
  }
  return after;
}

void make_conditional(Function& function, std::span<const Guard> guards, NameId taken_name,
                      NameId rest_name) {
  Table<ValueId, ValueId> conditions(function.values.size());
  Table<ValueId, bool> ends_run(function.values.size());
  for (const Guard guard : guards) {
    conditions[guard.first] = guard.condition;
    ends_run[guard.last] = true;
  }

  const std::vector<BlockId> old_layout = std::exchange(function.layout, {});
  Table<BlockId, BlockId> last_part(function.blocks.size());
  std::vector<ValueId> allocas;
  for (const BlockId block : old_layout) {
    BlockId part = block;
    BlockId rest;
    function.layout.push_back(part);
    for (const ValueId id : std::exchange(function.blocks[block].instructions, {})) {
      // Outside the entry block, an alloca would grow the frame at run time.
      if (block == entry_block && part != block && function[id].opcode == Opcode::Alloca &&
          function.operands(id)[0].is_constant()) {
        allocas.push_back(id);
        continue;
      }
      const Position position = function[id].position;
      if (conditions[id]) {
        const BlockId taken = function.blocks.add({.name = taken_name, .position = position});
        rest = function.blocks.add({.name = rest_name, .position = position});
        function.layout.insert(function.layout.end(), {taken, rest});
        append(function, std::exchange(part, taken),
               function.create({.opcode = Opcode::Branch, .position = position},
                               {&conditions[id], 1}, std::array{taken, rest}));
      }
      append(function, part, id);
      if (ends_run[id]) {
        append(function, std::exchange(part, rest),
               function.create({.opcode = Opcode::Jump, .position = position}, {}, {&rest, 1}));
      }
    }
    last_part[block] = part;
  }
  for (const BlockId block : old_layout) {
    for (const ValueId phi : phis_of(function, block)) {
      for (BlockId& source : function.targets(phi)) source = last_part[source];
    }
  }
  std::vector<ValueId>& entry = function.blocks[entry_block].instructions;
  entry.insert(entry.begin(), allocas.begin(), allocas.end());
}

}  // namespace rootwalk::passes
