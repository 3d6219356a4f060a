#include "runtime/heap/object_starts.h"

#include <algorithm>

#include "runtime/report/bad_reference.h"

namespace rootwalk::runtime {

// A stretch ends at an object that is marked, or at the top. No header in it has been replaced by a
// forwarding address, because an object is marked before it can move.
bool ObjectSpace::mark_stretch_around(Address address) {
  const auto next_stretch = std::ranges::upper_bound(stretches_, address);
  if (next_stretch == stretches_.begin()) return false;
  const Address bound = next_stretch == stretches_.end() ? top + word_size : *next_stretch;
  Address previous = 0;
  for (Address object = next_stretch[-1]; object <= top && !is_marked(object);) {
    if (!looks_like_object(*this, object) || next_object(object) > bound) {
      if (previous != 0) stop_on_overrun(view_of(previous));
      stop_on_damaged_header(object);
    }
    mark(object);
    previous = object;
    object = next_object(object);
  }
  return is_marked(address);
}

}  // namespace rootwalk::runtime
