// One collection: Cheney's algorithm, with its roots taken from the stack maps.
//
// Every object that a root points to is copied into an empty space. Then the copies are scanned in
// order, and every object that a field points to is copied after them, until the scan catches up.
// So the new space is its own work list, and garbage is never touched. Nothing else on the stack is
// looked at: a reference that is in no record keeps its old address, and is stale from then on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/heap/object_starts.h"
#include "runtime/stack/registers.h"

namespace rootwalk::runtime {

// A word outside the heap and the stack that holds a reference.
struct GlobalRoot {
  Address* slot = nullptr;
  RootKind kind = RootKind::Global;
};

struct Collection {
  std::uint64_t number = 0;
  Cause cause = Cause::Requested;
  ObjectSpace& from;
  ObjectSpace& to;  // Empty, and large enough for all.
};

// Moves every live object. The roots are on the stack, in `registered`, and in the globals that the
// compiler has listed.
CollectionEnded collect(const Collection& collection, Registers& registers,
                        std::span<const GlobalRoot> registered);

}  // namespace rootwalk::runtime
