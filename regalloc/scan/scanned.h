// What the scan leaves for the later phases: code that has its registers and reloads, but as yet no
// stores, and no moves on its edges.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "regalloc/flow.h"
#include "regalloc/moves.h"

namespace rootwalk::regalloc {

// A moment when a value is in a register: before instruction `at` of the scanned code.
struct Sighting {
  VirtualId value;
  Register reg = Register::None;
  BlockId block;
  std::uint32_t at = 0;
};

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
  Table<VirtualId, Sighting> definitions;  // With no register for a value that is born in its slot.
  std::vector<Sighting> evictions;         // From each of these on, the slot must be good.
};

inline Register register_of(std::span<const Location> held, VirtualId value) {
  const auto found = std::ranges::find(held, value, &Location::value);
  return found == held.end() ? Register::None : found->reg;
}

}  // namespace rootwalk::regalloc
