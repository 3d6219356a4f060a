// Step: rewrite one frame's roots while the objects they point to move.
//
// A root is a pair of slots. The *base* slot holds the address of an object, or null. The *derived*
// slot holds an address computed from that base, which may be inside the object or outside it. Only
// a base can be moved; a derived pointer must keep its distance from its base.
//
// If the slots hold 1000 and 1016, and the object at 1000 moves to 5000, they get 5000 and 5016.
#pragma once

#include <cstdint>
#include <span>

namespace rootwalk::steps {

// The two are the same slot for an ordinary reference. One slot can be in many pairs, and a base
// need not have a pair of its own.
struct RootPair {
  std::uint64_t* base = nullptr;
  std::uint64_t* derived = nullptr;
};

// Copies the object at `base` unless that is done already, and returns its new address. That may be
// the old one, since some objects never move. Stops the program if `base` is not the address that
// an object had when the collection began.
using MoveObject = std::uint64_t (*)(std::uint64_t base);

// Afterwards every base slot holds its object's new address, and every derived slot is as far from
// its base as it was before. A pair whose base is null is left alone.
void update_roots(std::span<const RootPair> pairs, MoveObject move);

using UpdateRoots = decltype(&update_roots);

}  // namespace rootwalk::steps
