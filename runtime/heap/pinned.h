// Pinned objects: those that a collection must leave where they are, because foreign code has their
// address (threads/foreign.cpp).
//
// Everything else moves out from around such an object. Its pages are kept, and it lies in no space
// from then on. A later collection that finds it no longer pinned copies it like any other.
//
//     from:  | A | B | C | D |     only B's pages are left:   ... | B | ...      to:  | A | D |
//                  ^ pinned
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "runtime/heap/space.h"
#include "runtime/stack/roots.h"
#include "runtime/threads/threads.h"

namespace rootwalk::runtime {

class PinnedObjects {
 public:
  // Begins a collection of `from`, by forwarding each object that must stay to itself. Returns the
  // fields of those, which are roots. A minor collection moves none that was left behind earlier,
  // since it doesn't see all that points to one.
  std::vector<LoneRoot> hold(std::span<const PinRequest> pins, ObjectSpace& from, bool is_minor);
  // Ends it. Returns the places of the objects that have now moved, or died.
  std::vector<Space> release();
  // Then this closes the space that was emptied, but for the pages that are still needed.
  void close_older(SpacePair& pair, const Space& emptied);

  bool has(Address object) const { return objects_.contains(object); }
  bool holds(Address object) const { return has(object) && objects_.at(object).stays; }
  std::size_t bytes() const { return bytes_; }
  // What the last collection kept only because it was a minor one: whole pages, in bytes.
  std::size_t waiting_bytes() const { return waiting_; }

 private:
  struct Entry {
    Header header;  // During a collection, the object has a forwarding address in its place.
    bool stays = false;
  };

  Address object_around(Address address, ObjectSpace& from) const;
  std::vector<Address> objects_in(const Mapping& mapping) const;

  std::map<Address, Entry> objects_;
  std::vector<Mapping> mappings_;  // That have any of them.
  std::size_t bytes_ = 0;
  std::size_t waiting_ = 0;
};

}  // namespace rootwalk::runtime
