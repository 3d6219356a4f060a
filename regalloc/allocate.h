// Register allocation and frame layout: from virtual registers to real ones and stack offsets.
//
// The phases, in order:
//
//     intervals.h      where each value is live
//     hints.h          which register would save a move
//     scan/            the choice of registers, in one walk over the blocks
//     stores.h         where each evicted value is stored
//     resolve.h        the moves on edges, and the finished code
//     frame_layout.h   an offset for each slot
//     block_layout.h   the order of the blocks
//     prologue.h       where the frame is built
#pragma once

#include <memory>

#include "ir/machine.h"
#include "regalloc/account.h"

namespace rootwalk::regalloc {

// Takes functions one at a time, reusing its storage.
class Allocator {
 public:
  Allocator();
  ~Allocator();

  // Gives every operand a register, adds moves and the blocks that edges need for theirs, lays out
  // the frame, and orders the blocks. Virtual registers, block parameters and edge arguments stay
  // as a record of what the moves must achieve.
  void allocate(machine::Function& function, Account* account = nullptr);
  const Statistics& statistics() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rootwalk::regalloc
