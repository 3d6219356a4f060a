// Cheney's algorithm. The objects that the roots point to are copied first. Then the copies are
// scanned in order, and whatever a field points to is copied after them, until the scan catches up.
// So the new space is its own queue, and garbage is never touched.
//
//     | scanned: fields are new | copied: fields are still old | free ...
//                               ^ scan                         ^ next_copy()
#include "runtime/steps/copy_scan.h"

namespace rootwalk::steps {
namespace {

Address move_object(Heap& heap, Object object) {
  if (object.is_forwarded()) return object.forwarding_address();
  const Object copy = heap.allocate(object.header());
  copy_words(object, copy);
  heap.forward(object, copy);
  return copy.address;
}

Word move_field(Heap& heap, Word field) {
  const Object target = heap.target_of(field);
  if (!target) return field;
  const Word tag = field - target.address;
  return move_object(heap, target) + tag;
}

}  // namespace

// `flatten` has the C++ compiler inline the helpers, which makes the whole scan one loop.
[[gnu::flatten]] void copy_and_scan(Heap& heap) {
  Address scan = heap.next_copy();
  heap.move_roots(move_object);
  while (scan < heap.next_copy()) {
    const Object copy = heap.copy_at(scan);
    const Header header = copy.header();
    for (std::size_t i = 0; i < header.pointer_fields(); ++i) {
      heap.set_field(copy, i, move_field(heap, copy.words[i]));
    }
    scan += header.footprint();
  }
}

}  // namespace rootwalk::steps
