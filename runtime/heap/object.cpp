#include "runtime/heap/object.h"

#include "runtime/report/stop.h"
#include "runtime/report/words.h"

namespace rootwalk::runtime {

void stop_on_damaged_header(Address object) {
  stop(StopStatus::BadReference,
       text("the header of the object at %#lx was overwritten; the program probably stored past "
            "the end of the object before it",
            object));
}

std::vector<Object> objects_in(const Space& space) {
  std::vector<Object> objects;
  for_each_object(space, [&](Address object) { objects.push_back(view_of(object)); });
  return objects;
}

}  // namespace rootwalk::runtime
