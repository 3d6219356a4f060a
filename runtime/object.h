// How an object lies in memory.
//
//   | header | pointer fields ... | raw data ... |
//            ^ a reference points here
//
// The header is one word: 30 bits of size, 30 bits for the number of pointer fields, and a 4-bit
// tag. Once the object is copied, its header is replaced by the address of the copy. The tag is odd
// and addresses are even, so the two can't be confused.
#pragma once

#include <cstddef>

#include "runtime/events.h"

namespace rootwalk::runtime {

inline constexpr std::size_t word_size = sizeof(Address);

struct Header {
  static constexpr Address tag = 0b1011;
  static constexpr std::size_t most_words = (1 << 30) - 1;

  Address bits;

  static Header make(std::size_t pointer_fields, std::size_t words) {
    return {words << 34 | pointer_fields << 4 | tag};
  }

  std::size_t words() const { return bits >> 34; }
  std::size_t pointer_fields() const { return bits >> 4 & most_words; }
  bool is_plausible() const { return (bits & 0xF) == tag && pointer_fields() <= words(); }

  // In bytes, with the header: the distance from this object to the next.
  std::size_t footprint() const { return (words() + 1) * word_size; }
};

inline Header& header_of(Address object) { return reinterpret_cast<Header*>(object)[-1]; }

inline Object view_of(Address object) {
  const Header header = header_of(object);
  return {object, header.pointer_fields(), {reinterpret_cast<Address*>(object), header.words()}};
}

// Whether there is a header before `object` in the space. The last object may be empty, and then
// its address is the space's top.
inline bool may_start_object(const Space& space, Address object) {
  return object % word_size == 0 && object - word_size - space.begin < space.top - space.begin;
}

// A quick test that a word of raw data can fool.
inline bool looks_like_object(const Space& space, Address object) {
  if (!may_start_object(space, object)) return false;
  const Header header = header_of(object);
  return header.is_plausible() && header.words() * word_size <= space.top - object;
}

inline Address first_object(const Space& space) { return space.begin + word_size; }
inline Address next_object(Address object) { return object + header_of(object).footprint(); }

}  // namespace rootwalk::runtime
