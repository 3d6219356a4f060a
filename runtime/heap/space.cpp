// The spaces that objects live in: where their memory comes from, and the *guard* that catches
// stale pointers.
//
// Two pieces of memory take turns. If each kept its address, a stale pointer would read old data,
// or some newer object, and nobody would notice. So when a space has been emptied, its pages are
// moved to fresh addresses. Nothing is left at the old ones, and the first load or store through a
// stale pointer faults.
//
//   before:   ... nothing ... | emptied space | current space | ... nothing ...
//   after:    ... nothing ................... | current space | spare | ... nothing ...
//
// Moving pages copies no data, and the addresses left behind don't count against `ulimit -v`.
#include "runtime/heap/space.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/object.h"
#include "runtime/platform.h"
#include "runtime/process.h"
#include "runtime/report/report.h"

namespace rootwalk::runtime {
namespace {

constexpr std::size_t large_page = 2 * mebibyte;
// Spaces lie more than this far apart, so compiled code can tell that two addresses which are close
// together come from the same space; see passes/safety/probes.cpp.
constexpr std::size_t gap = 64 * mebibyte;

constinit Address next_address = first_heap_address;

Address round_up(Address size, Address unit) { return (size + unit - 1) / unit * unit; }
std::size_t page_for(std::size_t size) { return size >= large_page ? large_page : page_size; }

Mapper& the_mapper() {
#ifdef ROOTWALK_CAN_RUN
  if (!simulated_system) return linux_mapper();
#endif
  return *simulated_system;
}

Address take_fresh_addresses(std::size_t size) {
  if (next_address + gap + large_page + size >= last_heap_address) {
    next_address = first_heap_address;
  }
  const Address begin = round_up(next_address + gap + page_size, page_for(size));
  next_address = begin + size;
  return begin;
}

// Growing in place keeps the pages that have already been faulted in.
void grow(Mapping& mapping, std::size_t size) {
  const bool is_last = mapping.size != 0 && mapping.begin + mapping.size == next_address;
  const bool is_aligned = mapping.begin % page_for(size) == 0;
  if (is_last && is_aligned && the_mapper().extend(mapping, size)) {
    mapping.size = size;
    next_address = mapping.begin + size;
    return;
  }
  if (mapping.size != 0) the_mapper().unmap(mapping);
  mapping = the_mapper().map({take_fresh_addresses(size), size});
  if (mapping.size == 0) {
    stop(StopStatus::OutOfMemory,
         formatted("out of memory: the system refused %zu bytes of heap", size));
  }
}

}  // namespace

Space SpacePair::open(std::size_t size) {
  std::swap(newer_, older_);
  const std::size_t needed = size + word_size;
  if (needed > newer_.size) grow(newer_, round_up(needed, page_for(needed)));
  return {newer_.begin, newer_.begin, newer_.begin + size};
}

void SpacePair::close_older() {
  if (!options().guard) return;
  // If the system is short of addresses, the next collection will do without a spare.
  older_ = the_mapper().move(older_, take_fresh_addresses(older_.size));
}

Mapping SpacePair::take_older() { return std::exchange(older_, {}); }

void keep_only(Mapping mapping, std::span<const Space> parts) {
  if (parts.empty()) return the_mapper().unmap(mapping);
  // The addresses in between stay ours, so that the whole can be given up at once.
  const auto empty = [](Address begin, Address end) {
    if (begin < end) the_mapper().hide({begin, static_cast<std::size_t>(end - begin)});
  };
  Address kept_until = mapping.begin;
  for (const Space& part : parts) {
    empty(kept_until, part.begin);
    kept_until = round_up(part.top, page_size);
  }
  empty(kept_until, mapping.begin + mapping.size);
}

// What is skipped becomes an object that nothing points to.
void ObjectSpace::skip_to_edge(std::size_t next_bytes) {
  const Address edge = round_up(top, page_size);
  if (edge != top && edge + next_bytes <= end) put(Header::make(0, (edge - top) / word_size - 1));
  next_edge_ = edge + edge_distance;
}

Address ObjectSpace::object_around(Address address) {
  if (address < first_object(*this) || address > top) return 0;
  address -= address % word_size;
  if (has_object_at(address)) return address;  // Either way, its stretch is now marked.
  constexpr std::size_t entry_bits = 64;
  std::size_t entry = starts().entry_of(address);
  std::uint64_t below = bits_[entry] & (steps::StartBits::bit_of(address) - 1);
  while (below == 0) below = bits_[--entry];
  return begin + (entry * entry_bits + std::bit_width(below) - 1) * word_size;
}

// A stretch ends at an object that is marked, or at the top. No header in it has been replaced by a
// forwarding address, because an object is marked before it can move.
bool ObjectSpace::mark_stretch_around(Address address) {
  const auto next_stretch = std::ranges::upper_bound(stretches_, address - begin);
  if (next_stretch == stretches_.begin()) return false;
  const Address bound = next_stretch == stretches_.end() ? top + word_size : begin + *next_stretch;
  for_this_system([&] {
    Address previous = 0;
    for (Address object = begin + next_stretch[-1]; object <= top && !is_marked(object);) {
      if (!looks_like_object(*this, object) || next_object(object) > bound) {
        if (previous != 0) stop_on_overrun(view_of(previous));
        stop_on_damaged_header(object);
      }
      mark(object);
      previous = object;
      object = next_object(object);
    }
  });
  return is_marked(address);
}

}  // namespace rootwalk::runtime
