// The program's side of the heap: rw_alloc, the polls, rw_add_root, and the decisions of when to
// collect and how far to grow.
//
// Most allocations take the *fast path*, which only raises a pointer in a buffer of zeroed memory.
// When the buffer runs out, the *slow path* goes through abi/entry.S, which saves the program's
// registers, collects if the space is full, and makes a new buffer.
#include "runtime/heap/heap.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <unordered_map>
#include <utility>
#include <vector>

#include "runtime/code/modules.h"
#include "runtime/object.h"
#include "runtime/process.h"
#include "runtime/report/report.h"
#include "runtime/rootwalk.h"
#include "runtime/stack/walk.h"

// A program with a collector of its own may define this, and rw_alloc, and still use the rest.
[[gnu::weak]] volatile std::uint8_t rw_poll_requested = 0;

// A stub of abi/entry.S, which leads to rootwalk_on_alloc.
extern "C" void* rootwalk_alloc_slowly(std::int64_t pointer_fields, std::int64_t raw_bytes);

namespace rootwalk::runtime {
namespace {

[[gnu::used]] constexpr auto link_the_start = &start_runtime;  // See process.h.

constexpr std::size_t least_room = 4 * mebibyte;
constexpr std::size_t zeroed_at_once = 32 << 10;  // Small enough to be in the cache when it's used.
constexpr std::uint8_t poll_asks_to_collect = 1;
constexpr std::uint8_t poll_under_stress = 2;

// The space that objects are allocated in. Wrapped in a union it is never destroyed, because a
// program may still allocate while it exits.
union Current {
  ObjectSpace space;
  constexpr Current() : space() {}
  ~Current() {}
};
constinit Current current;
constexpr ObjectSpace& space = current.space;

// The part of the space that the fast path may hand out. Its memory is zero, and so is the word at
// its top. The fast path looks at nothing else, so an empty buffer sends every allocation down the
// slow path. That is how stress and events are served at no cost to the fast path, and how a second
// thread is caught: it has a buffer of its own, which is always empty.
struct Buffer {
  Address top = 0;
  Address limit = 0;

  // The top is past the limit only in the middle of an allocation or a collection.
  bool is_in_use() const { return top > limit; }
};
[[gnu::tls_model("initial-exec")]] constinit thread_local Buffer buffer;

// Raises the buffer's top and returns the old one. The fences here and below keep the C++ compiler
// from reordering the stores, so that a signal handler that allocates finds the buffer in use.
Address claim(std::size_t bytes) {
  const Address start = std::exchange(buffer.top, buffer.top + bytes);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return start;
}

// Ends a slow path, and gives the fast path its next buffer.
void leave_heap(Buffer next) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  buffer.limit = next.limit;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  buffer.top = next.top;
}

// The fast path raises only the buffer's top. This brings the space's own up to date.
void catch_up_with(Buffer used) {
  if (used.limit != 0 && !used.is_in_use()) space.top = used.top;
}

constinit std::uint64_t stress_points = 0;

// A function that registers its global may be called any number of times.
struct GlobalRoots {
  struct Entry {
    std::size_t place = 0;  // In the list.
    std::string file;       // The loaded file that the slot lies in.
  };
  std::vector<LoneRoot> list;
  std::unordered_map<Address*, Entry> entries;  // By slot.
  std::uint64_t unloads = 0;                    // As of the last look at the files.

  void remove(Address* slot) {
    const auto found = entries.find(slot);
    if (found == entries.end()) return;
    const std::size_t place = found->second.place;
    list[place] = list.back();
    entries[list[place].slot].place = place;
    list.pop_back();
    entries.erase(found);
  }
};

// The registered roots, less those that were in a library which has since been unloaded.
GlobalRoots& current_roots() {
  GlobalRoots& roots = the<GlobalRoots>();
  const std::uint64_t unloads = refresh_modules();
  if (std::exchange(roots.unloads, unloads) == unloads) return roots;
  for (std::size_t i = roots.list.size(); i-- > 0;) {
    Address* const slot = roots.list[i].slot;
    const std::string& file = roots.entries[slot].file;
    if (!file.empty() && file != library_at(reinterpret_cast<Address>(slot))) roots.remove(slot);
  }
  return roots;
}

std::size_t words_for(std::uint64_t pointer_fields, std::uint64_t raw_bytes) {
  return pointer_fields + (raw_bytes + word_size - 1) / word_size;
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

// Every slow path begins here. A huge claim marks the buffer as in use until leave_heap.
void enter_heap() {
  constexpr std::size_t more_than_any_limit = std::size_t{1} << 60;
  const Buffer used{claim(more_than_any_limit), buffer.limit};
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (used.is_in_use()) {
    stop(StopStatus::StaleOrUnwalkable,
         "a signal handler used the heap while the code that it interrupted was doing so; a "
         "handler must not allocate or collect");
  }
  require_the_one_thread();
  catch_up_with(used);
  if (space.begin == 0) {
    refresh_modules();
    value_format_for_heap();  // A program would spoil the first address by putting such a tag in.
    space.open(open_space(space_wanted(/*occupied=*/0, /*request=*/0, /*frames=*/0)));
    *word_at(space.top) = 0;
  }
  if (*word_at(space.top) != 0) stop_on_overrun_of_last(space);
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
  ObjectSpace& other = the<ObjectSpace>();
  other.open(open_space(space_wanted(space.top - space.begin, request, frames)));
  frames = collect({cause, space, other}, registers, registered_roots()).frames;
  std::swap(space, other);
  other.top = 0;  // It is also the end of the last object, which a report might search for.
  close_older_space();
  warn_if_stack_maps_are_missing();

  *word_at(space.top) = 0;
  const std::size_t live = space.top - space.begin;
  // A heap that is nearly all live would collect again and again before it failed.
  const std::size_t nearly_all = options().heap_limit - options().heap_limit / 16;
  if (live + request > nearly_all) stop_on_full_heap(request);
  // The space was sized as if everything would survive. Use only what the survivors call for.
  if (!options().stress) {
    space.end = std::min(space.end, space.begin + space_wanted(live, request, frames));
  }
}

void collect_on_request(Registers& registers, Cause cause) {
  enter_heap();
  collect_now(registers, cause, /*request=*/0);
  leave_heap({});
}

void rest_poll_flag() { rw_poll_requested = options().stress ? poll_under_stress : 0; }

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
// them. Returns the fast path's limit.
Address zero_ahead(std::size_t needed) {
  const bool stays_slow = options().stress || is_watched();
  const Address end = std::min(space.end, space.top + needed + (stays_slow ? 0 : zeroed_at_once));
  std::memset(word_at(space.top), 0, end - space.top + word_size);
  return stays_slow ? 0 : end;
}

}  // namespace

void add_global_root(LoneRoot root) {
  GlobalRoots& roots = current_roots();
  if (roots.entries.contains(root.slot)) return;
  roots.entries[root.slot] = {roots.list.size(), library_at(reinterpret_cast<Address>(root.slot))};
  roots.list.push_back(root);
}

std::span<const LoneRoot> registered_roots() { return current_roots().list; }

void apply_options_to_heap() {
  rest_poll_flag();
  catch_up_with(buffer);
  if (!buffer.is_in_use()) buffer = {};
}

const Space& current_space() {
  catch_up_with(buffer);
  return space;
}

extern "C" [[gnu::weak, gnu::visibility("default")]] void* rw_alloc(std::int64_t pointer_fields,
                                                                    std::int64_t raw_bytes) {
  // One comparison rules out both negative sizes and sums that overflow.
  const bool is_small = static_cast<std::uint64_t>(pointer_fields | raw_bytes) < zeroed_at_once;
  const std::size_t words = words_for(pointer_fields, raw_bytes);
  if (is_small) [[likely]] {
    const std::size_t size = (words + 1) * word_size;
    const Address start = claim(size);
    __builtin_prefetch(word_at(start + zeroed_at_once), 1, 2);  // It will be zeroed next.
    // If that word is not zero, the program has stored past the end of the last object, or a signal
    // handler has just allocated there.
    if (start + size <= buffer.limit && *word_at(start) == 0) [[likely]] {
      header_of(start + word_size) = Header::make(pointer_fields, words);
      return word_at(start + word_size);
    }
    buffer.top = start;
  }
  // This is compiled as a jump, so the stub sees the program as its caller.
  return rootwalk_alloc_slowly(pointer_fields, raw_bytes);
}

extern "C" void rootwalk_on_alloc(Registers& registers) {
  enter_heap();
  const Header header =
      checked_header(registers.general[dwarf::rdi], registers.general[dwarf::rsi]);
  const std::size_t size = header.footprint();
  if (is_stress_due()) {
    collect_now(registers, Cause::Stress, size);
  } else if (size > space.end - space.top) {
    collect_now(registers, Cause::HeapFull, size);
  }

  const Address limit = zero_ahead(size);
  const Address object = space.add_object(header);
  registers.general[dwarf::rax] = object;
  if (is_watched()) {
    announce(Allocated{view_of(object), Frame(registers).site().point});
  }
  if (limit == 0) return leave_heap({});
  space.begin_stretch();
  leave_heap({space.top, limit});
}

extern "C" void rootwalk_on_collect(Registers& registers) {
  collect_on_request(registers, Cause::Requested);
}

extern "C" void rootwalk_on_safepoint(Registers& registers) {
  const bool was_asked = rw_poll_requested == poll_asks_to_collect;
  rest_poll_flag();
  if (was_asked) {
    collect_on_request(registers, Cause::Poll);
  } else if (is_stress_due()) {
    collect_on_request(registers, Cause::Stress);
  }
}

extern "C" [[gnu::visibility("default")]] void rw_add_root(void* slot) {
  if (!slot || lies_in(current_space(), reinterpret_cast<Address>(slot))) {
    stop(StopStatus::Misuse, "rw_add_root needs the address of a word outside the heap");
  }
  add_global_root({static_cast<Address*>(slot)});
}

extern "C" [[gnu::visibility("default")]] void rw_remove_root(void* slot) {
  current_roots().remove(static_cast<Address*>(slot));
}

}  // namespace rootwalk::runtime
