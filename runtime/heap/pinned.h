// Pinned objects: those that a collection must leave where they are, because foreign code has their
// address (threads/foreign.cpp).
//
// The guard can only take away whole pages. If C moved and B's page stayed, a stale pointer to C
// would quietly read the old copy. So a pinned object keeps an *island*: the run of pages around it
// that no object reaches into or out of. Nothing on an island moves.
//
//     from:  | A |: B | C :| D |      only the island is left:   ... | B | C | ...     to:  | A | D
//     |
//                   ^ pinned, and `:` marks the edge of a page
//
// An island lies in no space. Its *residents* keep other objects alive only if they are reached
// themselves, and once nothing pins the island, a collection copies them like any others.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "runtime/heap/space.h"
#include "runtime/stack/roots.h"
#include "runtime/threads/threads.h"

namespace rootwalk::runtime {

class PinnedObjects {
 public:
  // Begins a collection of `from`, in which each object that must stay is forwarded to itself. A
  // minor collection empties no older island, since it doesn't see all that points to one.
  void hold(std::span<const PinRequest> pins, ObjectSpace& from, bool is_minor);
  bool holds(Address address);  // Whether it is in an object that stays.
  // The same, and if so, that object is now known to be live.
  bool reach(Address address, const PinRequest& why = {.reason = Pin::Neighbour});
  // The fields of those that were reached since the last call. They are roots.
  std::vector<LoneRoot> take_fields() { return std::exchange(fields_, {}); }
  // Ends the collection. Returns the places of the islands that are now empty.
  std::vector<Space> release();
  // Then this closes the space that was emptied, but for its islands.
  void close_older(SpacePair& pair, const Space& emptied);

  bool has(Address object);
  std::size_t bytes() const { return bytes_; }
  // What the last collection kept only because it was a minor one: whole pages, in bytes.
  std::size_t waiting_bytes() const { return waiting_; }

 private:
  struct Resident {
    Address object = 0;
    Header header;  // During a collection, the object may have a forwarding address in its place.
    bool is_reached = false;
    bool was_reached = false;  // By the last collection.
  };
  struct Island {
    Space place;
    std::vector<Resident> residents;  // In order.
    bool stays = false;
  };

  void add_island(Address object, ObjectSpace& from);
  Island* island_at(Address address);
  static Resident& resident_at(Island& island, Address address);
  std::vector<Space> places_in(const Mapping& mapping) const;

  std::map<Address, Island> islands_;  // By where they begin.
  std::vector<Mapping> mappings_;      // That have any.
  std::vector<LoneRoot> fields_;
  std::size_t bytes_ = 0;
  std::size_t waiting_ = 0;
};

}  // namespace rootwalk::runtime
