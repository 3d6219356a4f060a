#include "runtime/object.h"

namespace rootwalk::runtime {

std::vector<Object> objects_in(const Space& space) {
  std::vector<Object> objects;
  for (Address object = first_object(space); looks_like_object(space, object);
       object = next_object(object)) {
    objects.push_back(view_of(object));
  }
  return objects;
}

}  // namespace rootwalk::runtime
