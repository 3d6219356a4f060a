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

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/object.h"
#include "runtime/process.h"
#include "runtime/report/report.h"

namespace rootwalk::runtime {
namespace {

constexpr std::size_t large_page = 2 * mebibyte;
constexpr int anonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

// The spaces take their addresses in order from these 16 TiB, which Linux gives to nobody who
// doesn't ask: it puts the executable, the libraries and malloc's memory terabytes away.
constexpr Address first_address = 0x3000'0000'0000;
constexpr Address last_address = 0x4000'0000'0000;
// Spaces lie more than this far apart, so compiled code can tell that two addresses which are close
// together come from the same space; see passes/safety/probes.cpp.
constexpr std::size_t gap = 64 * mebibyte;

constinit Address next_address = first_address;

std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }
std::size_t page_for(std::size_t size) { return size >= large_page ? large_page : page_size; }

// Gives no mapping if the system refuses.
Mapping map_fresh_addresses(std::size_t size, int access) {
  if (next_address + gap + large_page + size >= last_address) next_address = first_address;
  const Mapping wanted{round_up(next_address + gap + page_size, page_for(size)), size};
  next_address = wanted.begin + size;
  void* memory = mmap(wanted.memory(), size, access, anonymous, -1, 0);
  return memory == MAP_FAILED ? Mapping{} : Mapping{reinterpret_cast<Address>(memory), size};
}

void unmap(Mapping& mapping) {
  if (mapping.size != 0) munmap(mapping.memory(), mapping.size);
  mapping = {};
}

// Growing in place keeps the pages that have already been faulted in.
void grow(Mapping& mapping, std::size_t size) {
  const bool is_last = mapping.size != 0 && mapping.begin + mapping.size == next_address;
  const bool is_aligned = mapping.begin % page_for(size) == 0;
  if (is_last && is_aligned && mremap(mapping.memory(), mapping.size, size, 0) != MAP_FAILED) {
    mapping.size = size;
    next_address = mapping.begin + size;
    return;
  }
  unmap(mapping);
  mapping = map_fresh_addresses(size, PROT_READ | PROT_WRITE);
  if (mapping.size == 0) {
    stop(StopStatus::OutOfMemory,
         formatted("out of memory: the system refused %zu bytes of heap", size));
  }
  madvise(mapping.memory(), size, MADV_HUGEPAGE);
}

// An emulator may ignore the addresses that we ask for. Its own it would soon hand out again.
void keep_from_reuse(Mapping gone) {
  if (gone.begin >= first_address && gone.begin <= last_address) return;
  [[maybe_unused]] void* kept = mmap(gone.memory(), gone.size, PROT_NONE, anonymous, -1, 0);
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
  const Mapping emptied = older_;
  // mremap would replace whatever is at its target, so the target is first made ours.
  older_ = map_fresh_addresses(emptied.size, PROT_NONE);
  if (older_.size == 0 || mremap(emptied.memory(), emptied.size, older_.size,
                                 MREMAP_MAYMOVE | MREMAP_FIXED, older_.memory()) == MAP_FAILED) {
    // The system is short of addresses. The next collection will do without a spare.
    unmap(older_);
    munmap(emptied.memory(), emptied.size);
  }
  keep_from_reuse(emptied);
}

Mapping SpacePair::take_older() { return std::exchange(older_, {}); }

void keep_only(Mapping mapping, std::span<const Space> parts) {
  if (parts.empty()) {
    munmap(mapping.memory(), mapping.size);
    return keep_from_reuse(mapping);
  }
  // The addresses in between stay ours, so that the whole can be given up at once.
  const auto empty = [](Address begin, Address end) {
    if (begin >= end) return;
    [[maybe_unused]] void* kept =
        mmap(word_at(begin), end - begin, PROT_NONE, anonymous | MAP_FIXED, -1, 0);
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
  std::size_t entry = entry_of(address);
  std::uint64_t below = bits_[entry] & (bit_of(address) - 1);
  while (below == 0) below = bits_[--entry];
  return begin + (entry * entry_bits + std::bit_width(below) - 1) * word_size;
}

// A stretch ends at an object that is marked, or at the top. No header in it has been replaced by a
// forwarding address, because an object is marked before it can move.
bool ObjectSpace::mark_stretch_around(Address address) {
  const auto next_stretch = std::ranges::upper_bound(stretches_, address - begin);
  if (next_stretch == stretches_.begin()) return false;
  const Address bound = next_stretch == stretches_.end() ? top + word_size : begin + *next_stretch;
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
  return is_marked(address);
}

}  // namespace rootwalk::runtime
