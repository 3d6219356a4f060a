// What the register allocator decided, as plain data for pictures and explanations.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/machine.h"

namespace rootwalk::regalloc {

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

}  // namespace rootwalk::regalloc
