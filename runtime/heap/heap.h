// The heap. heap.cpp is the program's side of it: rw_alloc, rw_add_root, and the decisions of when
// to collect and how far to grow. collector.cpp does one collection.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/heap/space.h"
#include "runtime/stack/walk.h"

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

void add_global_root(GlobalRoot root);

// Makes the next poll and the next allocation heed the options, which have just been set.
void apply_options_to_heap();

// The one that objects are now allocated in.
const Space& current_space();

}  // namespace rootwalk::runtime
