// How an object lies in memory.
//
//   | header | pointer fields ... | raw data ... |
//            ^ a reference points here
//
// The header is one word: 30 bits of size, 30 bits for the number of pointer fields, and a 4-bit
// tag. Once the object is copied, its header is replaced by a *forwarding pointer*, the address of
// the copy. The tag is odd and addresses are even, so the two can't be confused.
//
// A list node from `rw_alloc(1, 8)` takes three words: a header that says "two words, of which one
// is a pointer", the `next` field, and eight raw bytes.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/events.h"
#include "runtime/memory.h"

namespace rootwalk::runtime {

// Linux gives a program only addresses that fit in these bits.
inline constexpr Address address_bits = 0x7FFF'FFFF'FFFF;

struct Header {
  static constexpr int tag_bits = 4;
  static constexpr int count_bits = 30;
  static constexpr Address tag = 0b1011;
  static constexpr std::size_t most_words = (1 << count_bits) - 1;

  Address bits;

  static Header make(std::uint64_t pointer_fields, std::uint64_t words) {
    return {words << (tag_bits + count_bits) | pointer_fields << tag_bits | tag};
  }

  std::uint64_t words() const { return bits >> (tag_bits + count_bits); }
  std::size_t pointer_fields() const { return (bits >> tag_bits) & most_words; }
  bool is_plausible() const { return bits % (1 << tag_bits) == tag && pointer_fields() <= words(); }

  // In bytes, with the header: the distance from this object to the next.
  std::uint64_t footprint() const { return (words() + 1) * word_size; }
};

inline Header& header_of(Address object) {
  return *reinterpret_cast<Header*>(word_at(object - word_size));
}

inline Object view_of(Address object) {
  const Header header = header_of(object);
  return {object, header.pointer_fields(), words_at(object, header.words())};
}

// Whether there is a header before `object` in the space. The last object may be empty, and then
// its address is the space's top.
inline bool may_start_object(const Space& space, Address object) {
  // An address below the space wraps round to a huge offset, so one comparison checks both ends.
  const Address header_offset = object - word_size - space.begin;
  return object % word_size == 0 && header_offset < space.top - space.begin;
}

// Whether the address is that of an object in the space, or points into one, or just past one.
inline bool lies_in(const Space& space, Address address) {
  return address >= space.begin && address <= space.top;
}

// The same, or in its free part.
inline bool is_within(const Space& space, Address address) {
  return address >= space.begin && address <= space.end;
}

// Whether the word before `object` could be its header. Raw data can look the same, so only an
// ObjectSpace (heap/space.h) knows for sure.
inline bool looks_like_object(const Space& space, Address object) {
  if (!may_start_object(space, object)) return false;
  const Header header = header_of(object);
  return header.is_plausible() && header.words() * word_size <= space.top - object;
}

inline Address first_object(const Space& space) { return space.begin + word_size; }
inline Address next_object(Address object) { return object + header_of(object).footprint(); }

// Lists CollectionBegan's `from` or CollectionEnded's `to`, while the sink is being called. The
// list ends early at a header that the program has overwritten.
inline std::vector<Object> objects_in(const Space& space) {
  std::vector<Object> objects;
  for (Address object = first_object(space); looks_like_object(space, object);
       object = next_object(object)) {
    objects.push_back(view_of(object));
  }
  return objects;
}

}  // namespace rootwalk::runtime
