// The heap: two *spaces*, of which the program uses one at a time.
//
// rw_alloc puts each new object at the top of the current space. When that is full, a collection
// copies the objects that can still be reached into the other space, and the two change roles. If
// only A and C are reachable:
//
//     from:  | A | B | C | D |          to:  | A | C | free ...          |
//                            ^ top                   ^ top
//
// The generational collector puts a third space in front of those, the *nursery*, where objects are
// born. Most die there. A *minor* collection copies the rest to the top of the *old* space and
// looks at nothing else in it. Only when that is full does a *major* collection do as above.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/events.h"
#include "runtime/heap/pinned.h"
#include "runtime/heap/space.h"
#include "runtime/object.h"
#include "runtime/stack/roots.h"
#include "runtime/threads/threads.h"

namespace rootwalk::runtime {

// Only the holder of a Turn changes it, and all but `space.top` only while the world is stopped.
struct Heap {
  ObjectSpace space;  // Where objects are allocated: the nursery, if there are generations.
  ObjectSpace old;    // Not open unless there are.

  bool has_generations() const { return old.begin != 0; }
};

// Wrapped in a union it is never destroyed, because a program may still allocate while it exits.
union LastingHeap {
  Heap heap;
  constexpr LastingHeap() : heap() {}
  ~LastingHeap() {}
};
extern constinit LastingHeap lasting_heap;
inline constexpr Heap& heap = lasting_heap.heap;

// ---- One collection (collector.cpp) ----

struct Collection {
  Cause cause = Cause::Requested;
  Extent extent = Extent::Whole;
  ObjectSpace& from;
  ObjectSpace& to;  // It has room for all.
};

// The program's format. Stops the run if its tags would lie in bits that our addresses need.
ValueFormat value_format_for_heap();

// Moves every live object of `from` that is not pinned.
CollectionEnded collect(const Collection& collection, const StoppedWorld& world);

// ---- When to collect, and how far to grow (policy.cpp) ----
//
// These are for the holder of a Turn.

void open_heap();
// Stops the world and collects. Afterwards `request` bytes are free.
void make_room(Cause cause, std::size_t request);

// Stops the run if the program wants generations and has code without barriers.
void require_barriers();
void print_statistics();

// ---- The remembered set (remembered.cpp) ----

// For an old space that has just been opened, or resized.
void start_remembering();
// The fields of old objects that may point into the nursery. They are then forgotten.
std::vector<LoneRoot> take_remembered_fields();

// ---- The program's side (heap.cpp, registered_roots.cpp) ----

std::span<const LoneRoot> registered_roots();

// Makes the next poll and the next allocation heed the options, which have just been set.
void apply_options_to_heap();

}  // namespace rootwalk::runtime
