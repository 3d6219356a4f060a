#include "runtime/heap/heap.h"

#include <algorithm>
#include <cstring>
#include <unordered_set>
#include <vector>

#include "runtime/heap/spaces.h"
#include "runtime/object.h"
#include "runtime/process.h"
#include "runtime/report/missing_maps.h"
#include "runtime/report/stop.h"
#include "runtime/rootwalk.h"
#include "runtime/stack/call_site.h"
#include "runtime/text.h"

volatile std::uint8_t rw_poll_requested = 0;

// A stub of abi/entry.S, which leads to rootwalk_on_alloc.
extern "C" void* rootwalk_alloc_slowly(std::int64_t pointer_fields, std::int64_t raw_bytes);

namespace rootwalk::runtime {
namespace {

constexpr std::size_t least_room = 2 * mebibyte;
constexpr std::size_t zeroed_at_once = 32 << 10;  // Small enough to be in the cache when it's used.
constexpr std::uint8_t poll_asks_to_collect = 1;
constexpr std::uint8_t poll_under_stress = 2;

// All that the fast path touches. The memory from the top to `fast_limit` is zero. A limit of 0
// sends every allocation down the slow path, so stress and events cost the fast one nothing.
constinit Space space;
constinit Address fast_limit = 0;

constinit std::uint64_t collections = 0;
constinit std::uint64_t stress_points = 0;

// A function that registers its global may be called any number of times.
struct GlobalRoots {
  std::vector<GlobalRoot> in_order;
  std::unordered_set<Address*> slots;
};

std::size_t words_for(std::uint64_t pointer_fields, std::uint64_t raw_bytes) {
  return pointer_fields + (raw_bytes + word_size - 1) / word_size;
}

Address bump(Header header) {
  const Address object = space.top + word_size;
  space.top += header.footprint();
  header_of(object) = header;
  return object;
}

// A collection costs time in proportion to what it finds. Leaving room in the same proportion makes
// the cost of each allocated byte constant. Under stress the next collection is near anyway.
std::size_t space_wanted(std::size_t occupied, std::size_t request, std::size_t frames) {
  constexpr std::size_t typical_size = 128;  // Of a frame, and of an object.
  std::size_t room = std::max(least_room, 2 * occupied + frames * typical_size);
  if (options().stress) room = std::min(room / typical_size, options().stress) * typical_size;
  const std::size_t most = std::max(occupied, options().heap_limit);
  return std::min(occupied + request + room, most);
}

void open_first_space() {
  if (space.begin == 0)
    space = open_space(space_wanted(/*occupied=*/0, /*request=*/0, /*frames=*/0));
}

[[noreturn]] void stop_on_full_heap(std::size_t request) {
  stop(StopStatus::OutOfMemory,
       formatted(
           "out of memory: the heap's limit is %zu MiB, %zu bytes are in use, and %zu more are "
           "wanted (ROOTWALK_HEAP_LIMIT sets the limit, in MiB)",
           options().heap_limit / mebibyte, space.top - space.begin, request));
}

// Afterwards `request` bytes are free.
void collect_now(Registers& registers, Cause cause, std::size_t request) {
  static std::size_t frames = 0;  // The last collection's are the best guess for this one's.
  open_first_space();
  const Space from = space;
  const Space to = open_space(space_wanted(from.top - from.begin, request, frames));
  const CollectionEnded result =
      collect({++collections, cause, from, to}, registers, the<GlobalRoots>().in_order);
  close_space(from);
  warn_if_stack_maps_are_missing();

  space = result.to;
  frames = result.frames;
  fast_limit = 0;
  const std::size_t live = space.top - space.begin;
  // A heap that is nearly all live would collect again and again before it failed.
  const std::size_t nearly_all = options().heap_limit - options().heap_limit / 16;
  if (live + request > nearly_all) stop_on_full_heap(request);
  // The space was sized as if everything would survive. Use only what the survivors call for.
  if (!options().stress) {
    space.end = std::min(space.end, space.begin + space_wanted(live, request, frames));
  }
}

bool is_stress_due() { return options().stress && ++stress_points % options().stress == 0; }

Header checked_header(std::int64_t pointer_fields, std::int64_t raw_bytes) {
  if (pointer_fields < 0 || raw_bytes < 0) {
    stop(StopStatus::Misuse,
         formatted("rw_alloc(%ld, %ld): negative size", pointer_fields, raw_bytes));
  }
  const std::size_t words = words_for(pointer_fields, raw_bytes);
  if (words > std::min(Header::most_words, options().heap_limit / word_size)) {
    stop(StopStatus::OutOfMemory,
         formatted(
             "out of memory: rw_alloc(%ld, %ld) asks for more than the heap's limit of %zu MiB, or "
             "an object's of 8 GiB",
             pointer_fields, raw_bytes, options().heap_limit / mebibyte));
  }
  return Header::make(pointer_fields, words);
}

// Zeroes what this allocation needs and, if the next ones may take the fast path, a stretch for
// them.
void zero_ahead(std::size_t needed) {
  const bool stays_slow = options().stress || is_watched();
  const Address end = std::min(space.end, space.top + needed + (stays_slow ? 0 : zeroed_at_once));
  std::memset(word_at(space.top), 0, end - space.top);
  fast_limit = stays_slow ? 0 : end;
}

}  // namespace

void add_global_root(GlobalRoot root) {
  GlobalRoots& roots = the<GlobalRoots>();
  if (roots.slots.insert(root.slot).second) roots.in_order.push_back(root);
}

void rest_poll_flag() { rw_poll_requested = options().stress ? poll_under_stress : 0; }

bool is_in_current_space(Address address) { return address >= space.begin && address < space.end; }

extern "C" [[gnu::visibility("default")]] void* rw_alloc(std::int64_t pointer_fields,
                                                         std::int64_t raw_bytes) {
  // One comparison rules out both negative sizes and sums that overflow.
  const bool is_small = static_cast<std::uint64_t>(pointer_fields | raw_bytes) < zeroed_at_once;
  const std::size_t words = words_for(pointer_fields, raw_bytes);
  if (is_small && space.top + (words + 1) * word_size <= fast_limit) [[likely]] {
    return word_at(bump(Header::make(pointer_fields, words)));
  }
  // This is compiled as a jump, so the stub sees the program as its caller.
  return rootwalk_alloc_slowly(pointer_fields, raw_bytes);
}

extern "C" void rootwalk_on_alloc(Registers& registers) {
  const Header header =
      checked_header(registers.general[dwarf::rdi], registers.general[dwarf::rsi]);
  const std::size_t size = header.footprint();
  open_first_space();
  if (is_stress_due()) {
    collect_now(registers, Cause::Stress, size);
  } else if (size > space.end - space.top) {
    collect_now(registers, Cause::HeapFull, size);
  }

  zero_ahead(size);
  const Address object = bump(header);
  registers.general[dwarf::rax] = object;
  if (is_watched()) {
    announce(
        Allocated{view_of(object), call_site_at(registers.general[dwarf::return_address]).point});
  }
}

extern "C" void rootwalk_on_collect(Registers& registers) {
  collect_now(registers, Cause::Requested, /*request=*/0);
}

extern "C" void rootwalk_on_safepoint(Registers& registers) {
  const bool was_asked = rw_poll_requested == poll_asks_to_collect;
  rest_poll_flag();
  if (was_asked) {
    collect_now(registers, Cause::Poll, /*request=*/0);
  } else if (is_stress_due()) {
    collect_now(registers, Cause::Stress, /*request=*/0);
  }
}

extern "C" [[gnu::visibility("default")]] void rw_add_root(void* slot) {
  if (!slot || is_in_current_space(reinterpret_cast<Address>(slot))) {
    stop(StopStatus::Misuse, "rw_add_root needs the address of a global");
  }
  add_global_root({static_cast<Address*>(slot)});
}

}  // namespace rootwalk::runtime
