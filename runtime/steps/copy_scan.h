// Step: copy every object that the program can still reach into the new space.
//
// Say a root points to A, whose field points to C, whose field points back to A. Nothing points to
// B. A prime marks a copy, and the header of each original now holds the address of its copy:
//
//     before    root: A     old space: | A: C | B | C: A |      new space: | free ...
//     after     root: A'    old space: | ->A' | B | ->C' |      new space: | A': C' | C': A' | ...
//
// heap_view.h has Heap and Object, and says what each of their functions does.
#pragma once

#include "runtime/steps/heap_view.h"

namespace rootwalk::steps {

// Call `heap.move_roots` once. An object is *reachable* if that hands it to your function, or if it
// is the `heap.target_of` a pointer field of a reachable object. Afterwards:
//
// - Each reachable object has exactly one copy, and is forwarded to it. No other object has one.
// - A copy has the header and the raw data of its original.
// - A field of a copy that had a target holds the address of the target's copy, with the tag that
//   it had. It was given that by `heap.set_field`. Any other field is as it was.
// - Nothing else has changed. The new space may have objects in it from the start, which are
//   finished. Some objects of the old space may be forwarded to those already.
//
// The copies may be made in any order. But a list may be millions of objects long, so the depth of
// your calls must not grow with it.
void copy_and_scan(Heap& heap);

using CopyAndScan = decltype(&copy_and_scan);

}  // namespace rootwalk::steps
