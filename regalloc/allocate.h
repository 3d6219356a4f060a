// Register allocation and frame layout: from virtual registers to real ones and stack offsets.
#pragma once

#include <cstdint>
#include <memory>

#include "ir/machine/function.h"
#include "regalloc/account.h"

namespace rootwalk::regalloc {

// Totals over the functions allocated so far.
struct Statistics {
  std::uint64_t stores = 0;  // To spill, home and statepoint slots.
  std::uint64_t reloads = 0;
  std::uint64_t moves = 0;
};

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
