#include "passes/basics/queries.h"

#include <span>
#include <utility>
#include <vector>

namespace rootwalk::passes {

using namespace ir;

namespace {

// Every load and store is located. If each followed its chain of getelementptrs to the end, a long
// chain would take quadratic time.
constexpr int longest_address_chain = 12;

}  // namespace

std::span<const BlockId> feasible_successors(const Module& module, const Function& function,
                                             BlockId block) {
  const ValueId terminator = function.terminator(block);
  const std::span<const BlockId> targets = function.targets(terminator);
  if (function[terminator].opcode != Opcode::Branch) return targets;
  const ValueId condition = function.operands(terminator)[0];
  if (!is_number(module, condition)) return targets;
  const bool is_true = module.constants[condition].low != 0;
  return is_true ? targets.first(1) : targets.last(1);
}

Graph feasible_graph(const Module& module, const Function& function) {
  std::vector<Graph::Edge> edges;
  edges.reserve(2 * function.layout.size());
  Table<BlockId, BlockId> last_source(function.blocks.size());
  for (const BlockId block : function.layout) {
    for (const BlockId successor : feasible_successors(module, function, block)) {
      if (std::exchange(last_source[successor], block) == block) continue;
      edges.emplace_back(block.index, successor.index);
    }
  }
  return {function.blocks.size(), edges};
}

MemoryLocation locate(const Module& module, const Function& function, ValueId pointer) {
  MemoryLocation location;
  for (int length = 0; pointer.is_local(); ++length) {
    const Opcode opcode = function[pointer].opcode;
    if (!is_address_arithmetic(opcode) || length == longest_address_chain) {
      if (!location.anchor) location.anchor.value = pointer;
      if (!is_address_arithmetic(opcode)) location.object.value = pointer;
      return location;
    }
    // Offsets add up until one is variable. From there on, only the object is still looked for.
    if (!location.anchor && opcode == Opcode::GetElementPtr) {
      const std::optional<std::int64_t> offset = constant_offset(module, function, pointer);
      location.offset += offset.value_or(0);
      if (!offset) location.anchor.value = pointer;
    }
    pointer = function.operands(pointer)[0];
  }

  const Constant& constant = module.constants[pointer];
  const bool is_global = constant.kind == ConstantKind::Address && !constant.relative_to;
  location.object = is_global ? Anchor{.global = constant.global} : Anchor{.value = pointer};
  if (!location.anchor) {
    location.anchor = location.object;
    if (is_global) location.offset += constant.low;
  }
  return location;
}

MemoryLocation location_of(const Module& module, const Function& function, ValueId load_or_store) {
  const bool is_load = function[load_or_store].opcode == Opcode::Load;
  const ValueId moved = is_load ? load_or_store : stored_value(function, load_or_store);
  MemoryLocation location = locate(module, function, accessed_address(function, load_or_store));
  location.size = module.types[module.type_of(function, moved)].size;
  location.annotations = function[load_or_store].annotations;
  return location;
}

}  // namespace rootwalk::passes
