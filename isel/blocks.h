// Gathers the instructions that are appended into machine blocks, and makes the edges between them.
//
// Machine code has no phis. A block has *parameters*, and each edge into it passes *arguments*:
//
//     loop:                                          bb1(v1):
//       %i = phi [0, %entry], [%next, %loop]           ...
//       br label %loop                                 jump bb1(v2)
//
// One IR block may become several machine blocks, as a switch does, so blocks are opened and closed
// one after another while the same IR block is current.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

#include "isel/context.h"

namespace rootwalk::isel {

class BlockWriter {
 public:
  explicit BlockWriter(Context& context) : context_(context) {}

  // Gives each block its parameters, and guesses which are cold.
  void begin_function();
  // Makes an IR block current, and opens its first machine block.
  void begin_block(ir::BlockId block);
  ValueId terminator() const { return context_.function().terminator(block_); }

  // Once the current block's values have their virtual registers, works out what its edges pass.
  void collect_arguments();
  machine::Edge edge_to(ir::BlockId successor) const {
    return {context_.block_of[successor], arguments_to_[successor]};
  }

  // Adds one more machine block for an IR block: by default, for the current one.
  machine::BlockId add_block() { return add_block(block_); }
  machine::BlockId add_block(ir::BlockId origin);

  // The instructions that are appended from now on go in `block`.
  void open(machine::BlockId block);
  // Those that the open block has so far.
  std::span<const machine::Instruction> instructions() const {
    const Pool<machine::Instruction>& pool = context_.out().instruction_pool;
    return pool[pool.since(first_instruction_)];
  }

  // Ends the open block, whose terminator must be there already.
  void close(std::span<const machine::Edge> successors);
  void close(std::initializer_list<machine::Edge> successors) { close(std::span(successors)); }
  // Ends it after its first `count` instructions, the last of which is a branch. The rest go in a
  // new block, which is left open.
  void close_early(std::uint32_t count, machine::Edge taken);

 private:
  struct PhiInput {
    ValueId phi;
    ValueId value;
  };

  Context& context_;
  Groups<PhiInput> inputs_from_;  // For each IR block, what it gives the phis that follow.
  Table<ir::BlockId, Range> arguments_to_;  // From the current block.
  ir::BlockId block_;
  machine::BlockId open_block_;
  std::uint32_t first_instruction_ = 0;  // Of the open block.
};

}  // namespace rootwalk::isel
