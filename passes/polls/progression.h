// How long a counter can go on passing a test.
//
// This is the arithmetic of trip counts, without any IR. Numbers are taken as plain integers, wide
// enough never to overflow, and a counter that would leave the range of its type *wraps*.
#pragma once

#include <cstdint>
#include <optional>

#include "ir/instruction.h"

namespace rootwalk::passes {

using Wide = __int128;  // Holds any 64-bit value, signed or not, and sums of them.

// How the bits of an integer are read.
enum class Signedness : std::uint8_t { Unsigned, Signed };

// Both ends belong to it.
struct Interval {
  Wide low = 0;
  Wide high = 0;

  bool contains(Interval other) const { return low <= other.low && other.high <= high; }
  bool is_single() const { return low == high; }
  Interval negated() const { return {-high, -low}; }
};

// All that an integer of this many bits can be.
Interval whole_range(std::uint32_t bits, Signedness signedness);

// A comparison, as the set of orders in which it holds.
struct Relation {
  bool less = false;
  bool equal = false;
  bool greater = false;
  Signedness signedness = Signedness::Unsigned;

  Relation negated() const { return {!less, !equal, !greater, signedness}; }
  Relation swapped() const { return {greater, equal, less, signedness}; }
  // A test for equality means the same however the numbers are read.
  bool can_be_read_as(Signedness reading) const { return less == greater || reading == signedness; }
};

Relation relation_of(ir::Predicate predicate);

// `first`, `first + step`, ... is compared with `limit`. All of those lie in `whole`.
struct Progression {
  Interval first;
  Interval limit;
  Interval whole;
  Wide step = 0;
  bool may_wrap = true;  // False if the program has promised that it doesn't.
};

// At most how many times in a row `relation` holds between the counter and its limit. Nothing if
// it may hold for ever.
std::optional<Wide> count_trips(Progression counter, Relation relation);

}  // namespace rootwalk::passes
