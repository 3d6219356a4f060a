// Register allocation and frame layout: from virtual registers to real ones and stack offsets.
//
// The phases, in order, with moves.cpp making the instructions that they add:
//
//     intervals.h    where each value is live
//     scan.cpp       a register for each operand, in one walk over the blocks
//     resolve.cpp    the stores of evicted values, and the moves on edges
//     layout.cpp     an offset for each slot, the order of the blocks, and where the frame is built
//
// After the fast selector, quick.cpp takes the place of the first three.
//
// A value that is in no register is in its *slot* in the frame. Selection has given a slot, called
// its *home*, to most values that statepoints record. Any other gets one here, if it needs one.
//
// All that the phases know of x86-64 comes from its description in target/x64/: registers.h,
// frame.h, and the opcodes, flags and clobbers in instructions.h.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/machine.h"

namespace rootwalk::regalloc {

// The account: what the allocator decided, as plain data for pictures and explanations.

// Time is counted in *points*. The function's instructions before allocation are numbered through
// the blocks in `order`; instruction n reads its sources at point 2n and writes at point 2n + 1.
using Point = std::uint32_t;

struct LiveRange {
  Point begin = 0;
  Point end = 0;  // The first point after it.
};

// A stretch of a value's life that it spends in one register.
struct Stay {
  LiveRange range;
  machine::Register reg = machine::no_register;
};

// Where it is live and has no Stay, a value is in its slot.
struct Interval {
  machine::VirtualId value;
  std::vector<LiveRange> ranges;
  std::vector<Point> uses;
  std::vector<Stay> stays;
};

struct Account {
  std::vector<machine::BlockId> order;
  std::vector<Interval> intervals;  // Of every virtual register in use, constants apart.
};

// Totals over the functions allocated so far.
struct Statistics {
  std::uint64_t stores = 0;  // To spill, home and statepoint slots.
  std::uint64_t reloads = 0;
  std::uint64_t moves = 0;
};

// Quick allocation keeps no value in a register across a call. So a function that asks for that, as
// under `--gc-registers`, gets the thorough kind anyway.
enum class Effort : std::uint8_t { Thorough, Quick };

// Gives every operand a register, adds moves and the blocks that edges need for theirs, lays out
// the frame, and orders the blocks. Virtual registers, block parameters and edge arguments stay as
// a record of what the moves must achieve. Adds the function's counts to `statistics`.
void allocate(machine::Function& function, Effort effort, Statistics& statistics,
              Account* account = nullptr);

}  // namespace rootwalk::regalloc
