// copy-scan (chapter 13). Write the collector: copy every object that the program can reach into
// the new space, and make the copies point to each other. Read include/runtime/steps/copy_scan.h
// first, and then heap_view.h beside it, as far as "You need read no further".
//
// This runs inside the program, so print to stderr and leave stdout to it.
#include "runtime/steps/copy_scan.h"

namespace rootwalk::steps {
namespace {

// Returns the address of the object's copy. One object may come here many times.
Address move_object(Heap& heap, Object object) {
  // You will want heap.allocate, copy_words and heap.forward.
  return object.address;
}

}  // namespace

void copy_and_scan(Heap& heap) {
  heap.move_roots(move_object);
  // Now the roots' objects have copies, but the fields of those still point to the old space.
}

}  // namespace rootwalk::steps
