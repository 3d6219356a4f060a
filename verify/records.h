// A function's decoded records, each set beside the call that it is for.
//
// *Where* each value is comes from the bytes alone, as it does for the collector. *Which* value is
// meant to be there comes from the call, and is only a claim until the checker has proved it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/format/stack_map.h"
#include "verify/code.h"

namespace rootwalk::verify {

// A value is named by its virtual register. In a slot that selection stores to and loads from, it
// has none, and goes by the IR value that it is.
struct Name {
  machine::VirtualId value;
  ir::ValueId origin;
};

// "During the call, this value is here." A vector makes one claim for each 8 bytes.
struct Claim {
  bool is_constant = false;  // It is in the record itself, or is an address in the frame.
  bool is_reference = false;
  Storage place;
  Name name;
};

struct Pair {
  Claim base;
  Claim derived;
};

struct Safepoint {
  bool may_collect = false;  // False for a call whose record has only deopt state, or has none.
  bool is_live_in = false;   // The deopt state is needed only as the call begins.
  std::vector<Claim> deopt;
  std::vector<Pair> pairs;  // In the order of their derived pointers' places.

  // Whether the collector is sure to keep this place current.
  bool updates(Storage place) const;
};

using Safepoints = Table<machine::CallId, Safepoint>;

// What the stack map says of one function.
struct MappedFunction {
  std::uint64_t stack_size = 0;
  std::span<const stack_map::Record> records;
};

// Throws unless the records are one for each call that needs one, in order, with its shape.
Safepoints read_safepoints(const Code& code, const stack_map::Table& table,
                           const MappedFunction& mapped);

}  // namespace rootwalk::verify
