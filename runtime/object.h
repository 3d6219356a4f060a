// Objects by their addresses, for all of the runtime but the collector's inner loop.
//
// steps/heap_view.h shows how an object lies in memory: a header, then pointer fields, then raw
// data. For a list node at 0x7008, `header_of` is the word at 0x7000, and `next_object` is 0x7020.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/events.h"
#include "runtime/memory.h"
#include "runtime/steps/heap_view.h"

namespace rootwalk::runtime {

// Linux gives a program only addresses that fit in these bits.
inline constexpr Address address_bits = 0x7FFF'FFFF'FFFF;

using steps::Header;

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
