// The *spaces* that objects live in, and their memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/events.h"
#include "runtime/object.h"
#include "runtime/system.h"

namespace rootwalk::runtime {

inline constexpr std::size_t page_size = 4096;

// Two pieces of memory that take turns at being a space.
class SpacePair {
 public:
  // An empty space of this size, in other memory than the space that was opened last. It is not
  // zeroed. One spare word follows its end, so there is always a word at `top` to look at.
  Space open(std::size_t size);

  // Gives up the older of the two open spaces.
  void close_older();

  // Or hands it over, because some objects must stay in it.
  Mapping take_older();

 private:
  Mapping newer_;
  Mapping older_;  // Between collections, the spare.
};

// Gives up all of a mapping but the pages of these parts, which are in order.
void keep_only(Mapping mapping, std::span<const Space> parts);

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
    bits_.assign(starts().entry_of(end + word_size) + 1, 0);
    stretches_.clear();
    next_edge_ = begin + edge_distance;
  }

  bool has_object_at(Address address) {
    return may_start_object(*this, address) && (is_marked(address) || mark_stretch_around(address));
  }

  // The object that the address points into, or just past; 0 if there is none.
  Address object_around(Address address);

  // The caller has made sure of the room. Now and then this skips to the start of a page, so that
  // no object lies across that *edge*; pinned.h says why.
  Address add_object(Header header) {
    if (top + header.footprint() > next_edge_) [[unlikely]] {
      skip_to_edge(header.footprint());
    }
    return put(header);
  }

  // The room that objects of this many bytes may need. At worst two pages in 16 are skipped.
  static std::size_t room_for(std::size_t bytes) {
    return bytes + bytes / 7 / word_size * word_size;
  }

  // From here to the next `add_object`, objects may be added by just raising the top.
  void begin_stretch() { stretches_.push_back(top + word_size - begin); }

  // A caller that marks each object may raise the top this far without `add_object`.
  Address plain_limit() const { return std::min(end, next_edge_); }
  steps::StartBits starts() { return {begin, bits_.data()}; }

 private:
  static constexpr std::size_t edge_distance = 16 * page_size;

  Address put(Header header) {
    const Address object = top + word_size;
    top += header.footprint();
    header_of(object) = header;
    mark(object);
    return object;
  }
  void skip_to_edge(std::size_t next_bytes);

  void mark(Address object) { starts().add(object); }
  bool is_marked(Address address) { return starts().has(address); }
  // Returns whether the address is now marked.
  bool mark_stretch_around(Address address);

  Address next_edge_ = 0;
  std::vector<std::uint64_t> bits_;
  // The first object of each, in order, as an offset from `begin`. The report on a stale pointer
  // searches malloc's memory for its address, and must not find a copy of ours.
  std::vector<std::size_t> stretches_;
};

}  // namespace rootwalk::runtime
