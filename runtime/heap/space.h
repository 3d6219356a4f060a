// The spaces that objects live in: where their memory comes from, and the *guard* that catches
// stale pointers.
//
// Two pieces of memory take turns. If each kept its address, a stale pointer would read old data,
// or some newer object, and nobody would notice. So when a space has been emptied, its pages are
// moved to addresses that were never used before. Nothing is left at the old ones, and the first
// load or store through a stale pointer faults.
//
//   before:   ... nothing ... | emptied space | current space | ... nothing ...
//   after:    ... nothing ................... | current space | spare | ... nothing ...
//
// Moving pages copies no data, and the addresses left behind don't count against `ulimit -v`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/events.h"
#include "runtime/object.h"

namespace rootwalk::runtime {

// An empty space of this size, apart from the one opened last. It is not zeroed. The word at its
// end may be used too.
Space open_space(std::size_t size);

// Gives up the older of the two open spaces.
void close_older_space();

// A space that knows which of its addresses are those of objects: it has one bit for each word.
//
// The word before an address can't settle that. If a program's array holds 11, then the element
// after it seems to have the header of an empty object before it. No data can imitate the bit.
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
  void begin_stretch() { stretches_.push_back(top + word_size); }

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
  std::vector<Address> stretches_;  // The first object of each, in order.
};

}  // namespace rootwalk::runtime
