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

#include "runtime/stack/registers.h"

namespace rootwalk::runtime {

struct GlobalRoot {
  Address* slot = nullptr;
  RootKind kind = RootKind::Global;
};

// Moves every live object from `plan.from` to `plan.to`, which must be large enough for all.
CollectionEnded collect(const CollectionBegan& plan, Registers& registers,
                        std::span<const GlobalRoot> globals);

}  // namespace rootwalk::runtime
