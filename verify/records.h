// A function's decoded records, each set beside the call that it is for.
//
// The stack map's bytes say that a call's first base is in [rsp+8]. The call instruction says that
// its first base is %p. Together they make a *claim*: "during this call, [rsp+8] holds %p".
// *Where* comes from the bytes alone, as it does for the collector. This file only checks the shape
// of each record and lists its claims; demands.h proves them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/format/stack_map.h"
#include "verify/code.h"

namespace rootwalk::verify {

// Which value is meant: a virtual register, or for a value in a root slot (code.h), which has none,
// an IR value.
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
  bool may_collect = false;  // False for a call that is no statepoint, even if it has a record.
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
