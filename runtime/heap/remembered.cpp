// The remembered set: the roots that lie in old objects.
//
// A minor collection doesn't scan the old space. So if `old->next = young` is the only way to a
// young object, somebody must have noted that field. The *write barrier* does: after each store
// that may put a reference into the heap, compiled code asks whether the address is in the old
// space, and if so calls rw_remember (passes/insert_barriers.cpp).
//
// The set has a bit for each word of the old space. So a field that is stored to a million times is
// in it once, and any thread may add to it with no lock.
#include "runtime/heap/heap.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "runtime/handlers.h"
#include "runtime/process.h"
#include "runtime/report/report.h"
#include "runtime/rootwalk.h"

RwOldSpace rw_old_space;

namespace rootwalk::runtime {
namespace {

[[gnu::used]] constexpr auto link_the_start = &start_runtime;  // See process.h.

// A set of numbers that is nearly empty. A second level of bits says which entries of the first are
// not 0, so that listing it takes little longer than it is long.
class SparseBits {
 public:
  void reset(std::size_t size) {
    bits_.assign(size / width + 1, 0);
    summary_.assign(bits_.size() / width + 1, 0);
  }
  bool has(std::size_t number) const { return has(bits_, number); }
  void add(std::size_t number) {
    add(bits_, number);
    add(summary_, number / width);
  }

  // In order. It leaves the set empty.
  template <class Visit>
  void take_each(Visit visit) {
    for (std::size_t i = 0; i < summary_.size(); ++i) {
      take_each(summary_, i, [&](std::size_t entry) { take_each(bits_, entry, visit); });
    }
  }

 private:
  using Level = std::vector<std::uint64_t>;
  static constexpr std::size_t width = 64;

  static bool has(const Level& level, std::size_t number) {
    return (__atomic_load_n(&level[number / width], __ATOMIC_RELAXED) >> number % width & 1) != 0;
  }
  static void add(Level& level, std::size_t number) {
    if (has(level, number)) return;
    __atomic_fetch_or(&level[number / width], std::uint64_t{1} << number % width, __ATOMIC_RELAXED);
  }
  template <class Visit>
  static void take_each(Level& level, std::size_t entry, Visit visit) {
    for (std::uint64_t bits = std::exchange(level[entry], 0); bits != 0; bits &= bits - 1) {
      visit(entry * width + std::countr_zero(bits));
    }
  }

  Level bits_;
  Level summary_;
};

constinit SparseBits* remembered = nullptr;

std::size_t number_of(Address slot) { return (slot - heap.old.begin) / word_size; }

bool points_into_nursery(Address slot) {
  return is_within(heap.space, *word_at(slot) & address_bits);
}

// Visits each word of the old space that the range touches and that points into the nursery.
template <class Visit>
void for_each_young_word(Address begin, std::int64_t bytes, Visit visit) {
  if (begin < heap.old.begin || begin >= heap.old.top) return;
  const Address end = begin + std::min(static_cast<Address>(bytes), heap.old.top - begin);
  for (Address slot = begin - begin % word_size; slot < end; slot += word_size) {
    if (points_into_nursery(slot)) visit(slot);
  }
}

// Raw data may look like an address too, but is never a root.
bool is_field_of(Address object, Address slot) {
  return (slot - object) / word_size < header_of(object).pointer_fields();
}

void require_remembered(Address object, Address slot, const char* culprit, const char* notes) {
  if (remembered->has(number_of(slot)) || !is_field_of(object, slot)) return;
  const Exclusive exclusive;
  if (value_format().is_number(*word_at(slot))) return;
  stop(StopStatus::StaleOrUnwalkable,
       formatted("missing write barrier: %s put the young object %#lx in field %zu of the old "
                 "object at %#lx, which is not in the remembered set; a minor collection would "
                 "leave that field stale",
                 culprit, value_format().untagged(*word_at(slot)), (slot - object) / word_size,
                 object),
       notes);
}

void require_all_remembered() {
  for (Address object = first_object(heap.old); object <= heap.old.top;
       object = next_object(object)) {
    if (!looks_like_object(heap.old, object)) stop_on_damaged_header(object);
    for (std::size_t i = 0; i < header_of(object).pointer_fields(); ++i) {
      const Address slot = object + i * word_size;
      if (!points_into_nursery(slot)) continue;
      require_remembered(object, slot, "some store since the last collection",
                         "note: code that rootwalk did not compile must call rw_remember after it "
                         "stores a reference in an object\n");
    }
  }
}

}  // namespace

void start_remembering() {
  if (!remembered) remembered = new SparseBits;
  remembered->reset(number_of(heap.old.end));
  rw_old_space = {heap.old.begin, heap.old.end - heap.old.begin};
}

std::vector<LoneRoot> take_remembered_fields() {
  if (options().stress) require_all_remembered();
  std::vector<LoneRoot> fields;
  Address object = 0;
  remembered->take_each([&](std::size_t number) {
    const Address slot = heap.old.begin + number * word_size;
    if (object == 0 || slot >= next_object(object)) object = heap.old.object_around(slot);
    if (object == 0 || !is_field_of(object, slot) || !points_into_nursery(slot)) return;
    const auto index = static_cast<std::uint32_t>((slot - object) / word_size);
    fields.push_back({word_at(slot), RootKind::Remembered, index, object});
  });
  return fields;
}

void remember(Address address, std::int64_t bytes) {
  for_each_young_word(address, bytes, [](Address slot) { remembered->add(number_of(slot)); });
}

void audit_store(Address address, std::int64_t bytes) {
  if (!options().stress) return;
  for_each_young_word(address, bytes, [](Address slot) {
    const Address object = heap.old.object_around(slot);
    if (object != 0) require_remembered(object, slot, "this store", "");
  });
}

extern "C" void rw_remember(void* address, std::int64_t bytes) {
  remember(reinterpret_cast<Address>(address), bytes);
}

extern "C" void rw_audit_store(void* address, std::int64_t bytes) {
  audit_store(reinterpret_cast<Address>(address), bytes);
}

}  // namespace rootwalk::runtime
