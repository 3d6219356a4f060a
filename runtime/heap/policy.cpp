// The heap's decisions: which collections a pause has, and how large each space is afterwards.
//
// A collection costs time in proportion to what it finds. Leaving room in the same proportion makes
// the cost of each allocated byte constant. A minor collection finds little, however large the old
// space is, so the nursery stays small.
#include "runtime/heap/heap.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "runtime/code/modules.h"
#include "runtime/process.h"
#include "runtime/report/report.h"

namespace rootwalk::runtime {
namespace {

// ---- Sizes ----

constexpr std::size_t least_room = 4 * mebibyte;  // For each thread, up to a point.
constexpr std::size_t most_threads_counted = 16;

constinit std::size_t last_frames = 0;  // The last collection's are the best guess for the next's.

std::size_t used(const Space& space) { return space.top - space.begin; }

// Under stress the next collection is near anyway.
std::size_t space_wanted(std::size_t occupied, std::size_t request) {
  constexpr std::size_t typical_size = 128;  // Of a frame, and of an object.
  const std::size_t threads = std::min(handshake().members().size(), most_threads_counted);
  std::size_t room = std::max(least_room * threads, 2 * occupied + last_frames * typical_size);
  if (options().stress)
    room = std::min<std::uint64_t>(room / typical_size, options().stress) * typical_size;
  const std::size_t needed = ObjectSpace::room_for(occupied);
  return std::min(needed + request + room, std::max(needed, options().heap_limit));
}

// A heap that is nearly all live would collect again and again before it failed.
bool is_too_much(std::size_t bytes) {
  return bytes > options().heap_limit - options().heap_limit / 16;
}

[[noreturn]] void stop_on_full_heap(std::size_t live, std::size_t request) {
  stop(StopStatus::OutOfMemory,
       formatted(
           "out of memory: the heap's limit is %zu MiB, %zu bytes are in use, and %zu more are "
           "wanted (ROOTWALK_HEAP_LIMIT sets the limit, in MiB)",
           options().heap_limit / mebibyte, live, request));
}

// ---- Collections ----

constinit SpacePair main_pair;  // The old space's, or else the only one.
constinit SpacePair nursery_pair;

// The old space also needs `reserve` bytes, for all that the next minor collection may bring.
void collect_all(Cause cause, const StoppedWorld& world, std::size_t request, std::size_t reserve) {
  const bool is_major = heap.has_generations();
  ObjectSpace& space = is_major ? heap.old : heap.space;
  ObjectSpace& other = the<ObjectSpace>();
  PinnedObjects& pinned = the<PinnedObjects>();
  const std::size_t own_request = is_major ? 0 : request;
  other.open(main_pair.open(space_wanted(used(space) + pinned.bytes(), own_request) + reserve));
  last_frames =
      collect({cause, is_major ? Extent::Major : Extent::Whole, space, other}, world).frames;
  std::swap(space, other);
  other.top = 0;  // It is also the end of the last object, which a report might search for.
  pinned.close_older(main_pair, other);

  const std::size_t live = used(space) + pinned.bytes();
  if (is_too_much(live + request)) stop_on_full_heap(live, request);
  // The space was sized as if everything would survive. Use only what the survivors call for.
  if (!options().stress) {
    space.end = std::min(space.end, space.begin + space_wanted(live, own_request) + reserve);
  }
  if (is_major) start_remembering();
}

// Returns whether it took a major collection too.
bool collect_generations(Cause cause, const StoppedWorld& world, std::size_t request) {
  // Stress is there to move objects, so it must get round to the old ones too.
  constexpr std::uint64_t minors_per_major_under_stress = 8;
  constexpr std::size_t most_waiting = 256 * page_size;  // Every minor collection scans those.
  static std::uint64_t minors = 0;

  PinnedObjects& pinned = the<PinnedObjects>();
  last_frames = collect({cause, Extent::Minor, heap.space, heap.old}, world).frames;
  const std::size_t nursery_size = space_wanted(/*occupied=*/0, request);
  const Space emptied{heap.space.begin, 0, heap.space.end};
  heap.space.open(nursery_pair.open(nursery_size));
  pinned.close_older(nursery_pair, emptied);

  const bool is_wanted = cause == Cause::Requested || cause == Cause::Poll ||
                         (options().stress && ++minors % minors_per_major_under_stress == 0);
  const std::size_t reserve = ObjectSpace::room_for(nursery_size) + page_size;
  const bool is_needed = heap.old.end - heap.old.top < reserve ||
                         is_too_much(used(heap.old) + pinned.bytes() + request) ||
                         pinned.waiting_bytes() > most_waiting;
  if (is_wanted || is_needed)
    collect_all(is_wanted ? cause : Cause::HeapFull, world, request, reserve);
  return is_wanted || is_needed;
}

// ---- What ROOTWALK_GC_STATS prints ----

struct Statistics {
  std::vector<Clock::duration> pauses;
  std::vector<Clock::duration> times_to_safepoint;  // The longest of each handshake.
  std::size_t majors = 0;
};

double microseconds(Clock::duration time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

std::string sum_up(std::vector<Clock::duration> times) {
  if (times.empty()) times.emplace_back();
  std::ranges::sort(times);
  return formatted("total %.1f us, median %.1f us, longest %.1f us",
                   microseconds(std::accumulate(times.begin(), times.end(), Clock::duration())),
                   microseconds(times[times.size() / 2]), microseconds(times.back()));
}

}  // namespace

void require_barriers() {
  const Exclusive exclusive;
  if (heap.space.begin != 0 ? !heap.has_generations() : !wants_generations()) return;
  if (const auto problem = find_code_without_barriers()) stop(StopStatus::Misuse, *problem);
}

void open_heap() {
  const Exclusive exclusive;
  refresh_modules();
  value_format_for_heap();  // A program would spoil the first address by putting such a tag in.
  const std::size_t size = space_wanted(/*occupied=*/0, /*request=*/0);
  if (wants_generations()) {
    heap.old.open(main_pair.open(2 * size + page_size));
    start_remembering();
  }
  heap.space.open((heap.has_generations() ? nursery_pair : main_pair).open(size));
  *word_at(heap.space.top) = 0;
}

void make_room(Cause cause, std::size_t request) {
  const Clock::time_point start = options().statistics ? Clock::now() : Clock::time_point();
  const StoppedWorld world;
  for (Thread* thread : world.threads()) retire_buffer(*thread);
  world.announce_handshake();

  Statistics& statistics = the<Statistics>();
  if (heap.has_generations()) {
    require_barriers();  // A library may have been loaded since.
    if (collect_generations(cause, world, request)) ++statistics.majors;
  } else {
    collect_all(cause, world, request, /*reserve=*/0);
  }
  *word_at(heap.space.top) = 0;
  warn_if_stack_maps_are_missing();

  if (!options().statistics) return;
  statistics.pauses.push_back(Clock::now() - start);
  if (world.threads().size() > 1) {
    statistics.times_to_safepoint.push_back(world.longest_time_to_safepoint());
  }
}

void print_statistics() {
  const Statistics statistics = [] {
    const Exclusive exclusive;
    return the<Statistics>();
  }();
  const std::string majors =
      heap.has_generations() ? formatted(" (%zu major)", statistics.majors) : "";
  std::fprintf(stderr, "[gc] %s%s: %s\n", counted(statistics.pauses.size(), "pause").c_str(),
               majors.c_str(), sum_up(statistics.pauses).c_str());
  if (statistics.times_to_safepoint.empty()) return;
  std::fprintf(stderr, "[gc] time to safepoint: %s\n",
               sum_up(statistics.times_to_safepoint).c_str());
}

}  // namespace rootwalk::runtime
