// The program's side of the heap: rw_alloc, rw_collect, and a poll that is to collect.
//
// Most allocations take the *fast path*, which only raises a pointer in the thread's own *buffer*
// of zeroed memory, and so needs no lock. When the buffer runs out, the *slow path* goes through
// abi/entry.S, which saves the program's registers. It takes a Turn, collects if the space is full,
// and cuts a new buffer from the space's top:
//
//     | objects | thread 1's objects | its buffer | thread 2's objects | its buffer | free ...
//                                    ^ top        ^ limit                           ^ space.top
//
// The fast path looks at nothing else, so an empty buffer sends every allocation down the slow
// path. That is how stress, events and a new thread are served at no cost to the fast path.
#include "runtime/heap/heap.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "runtime/handlers.h"
#include "runtime/object.h"
#include "runtime/process.h"
#include "runtime/report/report.h"
#include "runtime/rootwalk.h"
#include "runtime/stack/walk.h"

// A stub of abi/entry.S, which leads to rootwalk_on_alloc.
extern "C" void* rootwalk_alloc_slowly(std::int64_t pointer_fields, std::int64_t raw_bytes);

namespace rootwalk::runtime {

constinit LastingHeap lasting_heap;

namespace {

[[gnu::used]] constexpr auto link_the_start = &start_runtime;  // See process.h.

constexpr std::size_t buffer_size = 32 << 10;  // Small enough to be in the cache when it's used.
constexpr std::uint8_t poll_asks_to_collect = 1;
constexpr std::uint8_t poll_under_stress = 2;

constexpr ObjectSpace& space = heap.space;

// Raises the buffer's top and returns the old one. The fences here and below keep the C++ compiler
// from reordering the stores, so that a signal handler that allocates finds the buffer in use.
Address claim(std::uint64_t bytes) {
  const Address start = std::exchange(this_thread.buffer.top, this_thread.buffer.top + bytes);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return start;
}

void zero(Address begin, std::size_t size) { std::memset(bytes_at(begin, size), 0, size); }

// Leaves no gap in the space. The word at a buffer's limit is spare, so there is always room for
// the header of an object that covers what is left, and that nothing points to.
void retire(Buffer used) {
  if (used.limit == 0) return;
  if (*word_at(used.top) != 0) stop_on_overrun_of_last({used.begin, used.top});
  if (used.limit + word_size == space.top) {
    space.top = used.top;
  } else {
    header_of(used.top + word_size) = Header::make(0, (used.limit - used.top) / word_size);
  }
}

// Every slow path begins here, in its Turn. A huge claim marks the buffer as in use until
// leave_heap.
void enter_heap() {
  constexpr std::uint64_t more_than_any_limit = std::uint64_t{1} << 60;
  retire({claim(more_than_any_limit), this_thread.buffer.limit, this_thread.buffer.begin});
  if (space.begin == 0) open_heap();
  if (*word_at(space.top) != 0) stop_on_overrun_of_last(space);
}

// Ends a slow path, and gives the fast path its next buffer.
void leave_heap(Buffer next) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  this_thread.buffer.begin = next.begin;
  this_thread.buffer.limit = next.limit;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  this_thread.buffer.top = next.top;
}

void collect_on_request(Registers& registers, Cause cause, StoppedAt place) {
  const Turn turn(&registers, place);
  enter_heap();
  make_room(cause, /*request=*/0);
  leave_heap({});
}

std::uint8_t resting_poll_flag() { return options().stress ? poll_under_stress : 0; }

bool is_stress_due() {
  static constinit std::atomic<std::uint64_t> points = 0;
  return options().stress && ++points % options().stress == 0;
}

std::uint64_t words_for(std::uint64_t pointer_fields, std::uint64_t raw_bytes) {
  return pointer_fields + (raw_bytes + word_size - 1) / word_size;
}

Header checked_header(std::int64_t pointer_fields, std::int64_t raw_bytes) {
  if (pointer_fields < 0 || raw_bytes < 0) {
    stop(StopStatus::Misuse,
         formatted("rw_alloc(%ld, %ld): negative size", pointer_fields, raw_bytes));
  }
  const std::uint64_t words = words_for(pointer_fields, raw_bytes);
  if (words > std::min(Header::most_words, options().heap_limit / word_size)) {
    stop(StopStatus::OutOfMemory,
         formatted(
             "out of memory: rw_alloc(%ld, %ld) asks for more than the heap's limit of %zu MiB, or "
             "an object's of 8 GiB",
             pointer_fields, raw_bytes, options().heap_limit / mebibyte));
  }
  return Header::make(pointer_fields, words);
}

// The fast path fetches into the cache what lies a buffer's length ahead. With several threads that
// should be this thread's own memory, so theirs are longer, as long as the space has many such.
std::size_t next_buffer_size() {
  const std::size_t threads = handshake().members().size();
  return (threads == 1 ? 1 : std::clamp<std::size_t>(256 / threads, 1, 8)) * buffer_size;
}

// The fast path. Gives 0 if it can't serve.
[[gnu::always_inline]] inline Address allocate_in_buffer(std::int64_t pointer_fields,
                                                         std::int64_t raw_bytes, auto word) {
  // One comparison rules out both negative sizes and sums that overflow.
  const bool is_small = static_cast<std::uint64_t>(pointer_fields | raw_bytes) < buffer_size;
  const std::uint64_t words = words_for(pointer_fields, raw_bytes);
  if (is_small) [[likely]] {
    const std::uint64_t size = (words + 1) * word_size;
    const Address start = claim(size);
    // This will be zeroed next. A prefetch is only a hint, so any address will do.
    __builtin_prefetch(reinterpret_cast<void*>(start + buffer_size), 1, 2);
    // If that word is not zero, the program has stored past the end of the last object, or a signal
    // handler has just allocated there.
    if (start + size <= this_thread.buffer.limit && *word(start) == 0) [[likely]] {
      *word(start) = Header::make(pointer_fields, words).bits;
      if (start + word_size == 0) __builtin_unreachable();  // It spares the caller its test.
      return start + word_size;
    }
    this_thread.buffer.top = start;
  }
  return 0;
}

// Makes the object, and returns the buffer that follows it, which is yet to be zeroed.
Buffer allocate_slowly(Registers& registers) {
  const Turn turn(&registers);
  enter_heap();
  const Header header =
      checked_header(registers.general[dwarf::rdi], registers.general[dwarf::rsi]);
  const std::size_t size = header.footprint();
  if (is_stress_due()) {
    make_room(Cause::Stress, size);
  } else if (size > space.end - space.top) {
    make_room(Cause::HeapFull, size);
  }

  const Address object = space.add_object(header);
  zero(object, size);  // And the word after it.
  registers.general[dwarf::rax] = object;
  if (is_watched()) {
    const Exclusive exclusive;
    const CodePoint& caller = Frame(registers, this_thread.stack).site().point;
    announce(Allocated{view_of(object), caller, this_thread.number});
  }
  if (options().stress || is_watched() || space.top == space.end) return {};

  space.begin_stretch();
  // If it ends with a page, the next object has little to skip.
  const Address end = (space.top + next_buffer_size()) / page_size * page_size;
  const Address top = std::exchange(space.top, std::min(space.end, end));
  *word_at(space.top) = 0;
  return {top, space.top - word_size, object - word_size};
}

}  // namespace

void retire_buffer(Thread& thread) {
  if (!thread.buffer.is_in_use()) retire(std::exchange(thread.buffer, {}));
}

void apply_options_to_heap() {
  rw_poll_requested = resting_poll_flag();
  retire_buffer(this_thread);
}

Address allocate_quickly(std::int64_t pointer_fields, std::int64_t raw_bytes) {
  return allocate_in_buffer(pointer_fields, raw_bytes, word_at);
}

#ifdef ROOTWALK_CAN_RUN
extern "C" [[gnu::weak, gnu::visibility("default")]] void* rw_alloc(std::int64_t pointer_fields,
                                                                    std::int64_t raw_bytes) {
  // Only native code calls this, so it need not even ask whether the run is simulated.
  const auto native_word = [](Address address) { return reinterpret_cast<Address*>(address); };
  const Address object = allocate_in_buffer(pointer_fields, raw_bytes, native_word);
  if (object != 0) [[likely]] {
    return native_word(object);
  }
  // This is compiled as a jump, so the stub sees the program as its caller.
  return rootwalk_alloc_slowly(pointer_fields, raw_bytes);
}
#endif

extern "C" void rootwalk_on_alloc(Registers& registers) {
  const Buffer next = allocate_slowly(registers);
  // Other threads need not wait for this. None can collect, since this one is running.
  if (next.limit != 0) zero(next.top, next.limit + word_size - next.top);
  leave_heap(next);
}

extern "C" void rootwalk_on_collect(Registers& registers) {
  collect_on_request(registers, Cause::Requested, StoppedAt::Runtime);
}

void poll_heap(Registers& registers) {
  const std::uint8_t resting = resting_poll_flag();
  const std::uint8_t flag = rw_poll_requested & ~Handshake::asking_bit;
  const bool was_asked = flag == poll_asks_to_collect;
  if (was_asked || is_stress_due()) {
    // A later poll will do.
    if (has_signal_frame(registers)) return;
    rw_poll_requested = resting;
    collect_on_request(registers, was_asked ? Cause::Poll : Cause::Stress, StoppedAt::Poll);
  } else if (flag != resting) {
    rw_poll_requested = resting;
  }
}

}  // namespace rootwalk::runtime
