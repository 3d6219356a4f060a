// The allocator's phases after the intervals, and what the scan hands to the others.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "ir/machine.h"
#include "regalloc/account.h"
#include "regalloc/intervals.h"
#include "regalloc/moves.h"

namespace rootwalk::regalloc {

// A moment when a value is in a register: just before instruction `at` of the scanned code.
struct Sighting {
  VirtualId value;
  Register reg = no_register;
  BlockId block;
  std::uint32_t at = 0;
};

// Code that has its registers and reloads, but as yet no stores, and no moves on its edges.
struct Scanned {
  struct Block {
    Range code;
    Range at_entry;  // In `held`. A parameter that is not listed arrives in its slot.
    Range at_exit;
  };

  // The values that are in registers as a block begins, and as it ends.
  std::span<const Location> at_entry(BlockId block) const { return held[blocks[block].at_entry]; }
  std::span<const Location> at_exit(BlockId block) const { return held[blocks[block].at_exit]; }

  Code code;
  Table<BlockId, Block> blocks;
  Pool<Location> held;
  Table<VirtualId, Sighting> definitions;  // With no register for a value that starts in its slot.
  std::vector<Sighting> evictions;         // From each of these on, the slot must hold the value.
  RegisterSet written;                     // The frame must save the callee-saved ones among these.
};

inline Register register_of(std::span<const Location> held, VirtualId value) {
  const auto found = std::ranges::find(held, value, &Location::value);
  return found == held.end() ? no_register : found->reg;
}

// In scan.cpp. Fills in the register of each of the function's operands.
Scanned scan(machine::Function& function, const Flow& flow, const Intervals& intervals,
             Mover& mover, Account* account);

// In resolve.cpp. Replaces the function's instructions with the finished code. An edge that needs
// moves and leaves a fork gets a block of its own, added after all the others.
void resolve(machine::Function& function, const Flow& flow, const Intervals& intervals,
             Scanned& scanned, Mover& mover);

// In layout.cpp. `flow` is of the function as it was before blocks were added on its edges.

// Gives each slot its offset, and says which registers the prologue saves.
void lay_out_frame(machine::Function& function, const Flow& flow, const Intervals& intervals,
                   RegisterSet written);
// Fills in `function.layout`.
void lay_out_blocks(machine::Function& function, const Flow& flow);
// Adds Prologue instructions, and marks the blocks that are entered with no frame.
void place_prologues(machine::Function& function);

}  // namespace rootwalk::regalloc
