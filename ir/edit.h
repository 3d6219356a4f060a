// The edits to a function that several passes need.
//
// Values have no lists of uses, and blocks none of predecessors. So each edit here takes a whole
// batch of changes and makes them in one walk over the function: collect, then call once.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "ir/module.h"

namespace rootwalk::ir {

// Adds an instruction to the end of a block.
inline void append(Function& function, BlockId block, ValueId instruction) {
  function[instruction].block = block;
  function.blocks[block].instructions.push_back(instruction);
}

struct Insertion {
  ValueId instruction;  // Created, and in no block yet.
  ValueId before;       // In a block already.
};

// Instructions that go before the same one keep the order in which they are given.
void insert_instructions(Function& function, std::span<const Insertion> insertions);

// Takes instructions out of their blocks. Nothing that stays may use them.
void remove_instructions(Function& function, std::span<const ValueId> instructions);

// Changes each operand that has an entry to that entry, or to what replaces that in turn. The
// table may be shorter than the function's values.
void replace_uses(Function& function, Table<ValueId, ValueId> replacements);

// Removes the blocks that the entry doesn't reach, and the phi inputs that came from them. Returns
// whether there were any.
bool remove_unreachable_blocks(Function& function);

struct BlockEdge {
  BlockId from;
  BlockId to;

  auto operator<=>(const BlockEdge&) const = default;
};

// Puts a new block, holding only a jump, on each of the given distinct edges, and returns them in
// the same order. If `from` names `to` several times, all of those go through the one new block,
// which is named after `to` and laid out after `from`.
std::vector<BlockId> split_edges(Function& function, std::span<const BlockEdge> edges);

// Keeps the inputs of a phi for which `keep(BlockId& from)` is true; it may also change `from`.
template <class Keep>
void filter_phi_inputs(Function& function, ValueId phi, Keep keep) {
  const std::span<ValueId> inputs = function.operands(phi);
  const std::span<BlockId> sources = function.targets(phi);
  std::uint32_t kept = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!keep(sources[i])) continue;
    inputs[kept] = inputs[i];
    sources[kept++] = sources[i];
  }
  function[phi].operands.count = function[phi].targets.count = kept;
}

// ---- New instructions that stand for old ones ----
//
// The passes make values that the input doesn't have, such as `%obj.relocated` and `%obj.base`.
// Each borrows the name, position and origin of the value that it was made for, and a suffix tells
// the two apart. That is how a message or a picture can follow `%obj` through every stage.

// A new instruction that takes its name, position and origin from `model`.
inline Value standing_for(const Value& model, Opcode opcode, TypeId type, Suffix suffix) {
  return {.opcode = opcode,
          .is_added_base = model.is_added_base || suffix == Suffix::Base,
          .suffix = suffix,
          .name = model.name,
          .type = type,
          .position = model.position,
          .origin = model.origin};
}

// Creates `address + offset`, a getelementptr in bytes that stands for `model`.
inline ValueId create_offset(Module& module, Function& function, ValueId model, Suffix suffix,
                             ValueId address, std::int64_t offset) {
  Value sum = standing_for(function[model], Opcode::GetElementPtr,
                           module.type_of(function, address), suffix);
  sum.element_type = types::i8;
  return function.create(sum, std::array{address, module.number(types::i64, offset)});
}

}  // namespace rootwalk::ir
