// The heap: two *spaces*, of which the program uses one at a time.
//
// rw_alloc puts each new object at the top of the current space. When that is full, a collection
// copies the objects that can still be reached into the other space, and the two change roles. If
// only A and C are reachable:
//
//     from:  | A | B | C | D |          to:  | A | C | free ...          |
//                            ^ top                   ^ top
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/events.h"
#include "runtime/object.h"
#include "runtime/stack/roots.h"
#include "runtime/stack/walk.h"

namespace rootwalk::runtime {

// ---- The spaces (space.cpp) ----

// An empty space of this size, in other memory than the space that was opened last. It is not
// zeroed. One spare word follows its end, so there is always a word at `top` to look at.
Space open_space(std::size_t size);

// Gives up the older of the two open spaces.
void close_older_space();

// A space that knows which of its addresses are those of objects: it has one bit for each word.
//
// The word before an address can't settle that. The header of an empty object is 11, so in an array
// of numbers, the element after an 11 would pass for an object. No data can imitate the bit.
//
// Setting a bit for every new object would double the cost of allocating, and most objects are
// never asked about. So the fast path sets none, and the space only notes where each *stretch* of
// such objects begins. When an address in a stretch is first asked about, the stretch is walked
// from header to header, and all of it is marked.
class ObjectSpace : public Space {
 public:
  void open(const Space& empty) {
    static_cast<Space&>(*this) = empty;
    bits_.assign(entry_of(end + word_size) + 1, 0);
    stretches_.clear();
  }

  bool has_object_at(Address address) {
    return may_start_object(*this, address) && (is_marked(address) || mark_stretch_around(address));
  }

  // The caller has made sure of the room.
  Address add_object(Header header) {
    const Address object = top + word_size;
    top += header.footprint();
    header_of(object) = header;
    mark(object);
    return object;
  }

  // From here to the next `add_object`, objects may be added by just raising the top.
  void begin_stretch() { stretches_.push_back(top + word_size - begin); }

 private:
  static constexpr std::size_t entry_bits = 64;

  std::size_t entry_of(Address address) const { return (address - begin) / word_size / entry_bits; }
  static std::uint64_t bit_of(Address address) {
    return std::uint64_t{1} << (address / word_size % entry_bits);
  }
  void mark(Address object) { bits_[entry_of(object)] |= bit_of(object); }
  bool is_marked(Address address) const {
    return (bits_[entry_of(address)] & bit_of(address)) != 0;
  }
  // Returns whether the address is now marked.
  bool mark_stretch_around(Address address);

  std::vector<std::uint64_t> bits_;
  // The first object of each, in order, as an offset from `begin`. The report on a stale pointer
  // searches malloc's memory for its address, and must not find a copy of ours.
  std::vector<std::size_t> stretches_;
};

// ---- One collection (collector.cpp) ----

struct Collection {
  Cause cause = Cause::Requested;
  ObjectSpace& from;
  ObjectSpace& to;  // Empty, and large enough for all.
};

// The program's format. Stops the run if its tags would lie in bits that our addresses need.
ValueFormat value_format_for_heap();

// Moves every live object. The roots are on the stack, in `registered`, and in the globals that the
// compiler has listed.
CollectionEnded collect(const Collection& collection, Registers& registers,
                        std::span<const LoneRoot> registered);

// ---- The program's side (heap.cpp) ----

// Adding the same slot again does nothing.
void add_global_root(LoneRoot root);
std::span<const LoneRoot> registered_roots();

// Makes the next poll and the next allocation heed the options, which have just been set.
void apply_options_to_heap();

// The space that objects are now allocated in.
const Space& current_space();

}  // namespace rootwalk::runtime
