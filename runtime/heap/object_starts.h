// Which addresses in a space are those of objects: one bit for each word.
//
// The word before an address can't settle that. If a program's array holds 11, then the element
// after it seems to have the header of an empty object before it. So allocating and copying set a
// bit, which no data of the program's can imitate.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/object.h"

namespace rootwalk::runtime {

class ObjectStarts {
 public:
  // For a space with no objects yet.
  void reset(const Space& space) {
    begin_ = space.begin;
    bits_.assign(entry_of(space.end + word_size) + 1, 0);
  }

  // The address must be a word of the space, or the one after its end.
  void add(Address object) { bits_[entry_of(object)] |= bit_of(object); }
  bool contains(Address address) const { return (bits_[entry_of(address)] & bit_of(address)) != 0; }

 private:
  static constexpr std::size_t entry_bits = 64;

  std::size_t entry_of(Address address) const {
    return (address - begin_) / word_size / entry_bits;
  }
  static std::uint64_t bit_of(Address address) {
    return std::uint64_t{1} << (address / word_size % entry_bits);
  }

  Address begin_ = 0;
  std::vector<std::uint64_t> bits_;
};

// A space, and where its objects are.
struct ObjectSpace : Space {
  ObjectStarts starts;

  void open(const Space& empty) {
    static_cast<Space&>(*this) = empty;
    starts.reset(empty);
  }

  bool has_object_at(Address address) const {
    return may_start_object(*this, address) && starts.contains(address);
  }

  // The caller has made sure of the room.
  Address add_object(Header header) {
    const Address object = top + word_size;
    top += header.footprint();
    header_of(object) = header;
    starts.add(object);
    return object;
  }
};

}  // namespace rootwalk::runtime
