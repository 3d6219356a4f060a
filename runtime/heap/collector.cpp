// One collection: Cheney's algorithm, with its roots taken from the stack maps.
//
// Every object that a root points to is copied into an empty space. Then the copies are scanned in
// order, and every object that a field points to is copied after them, until the scan catches up.
// So the new space is its own work list, and garbage is never touched. Nothing else on the stack is
// looked at: a reference that is in no record keeps its old address, and is stale from then on.
//
// A language may keep other things where it keeps references: small integers, or the addresses of
// static objects. Such a word is *inert*, and is left alone. But an address that is in the heap, or
// ever was, must be that of an object.
//
// A minor collection is the same, but that the space it copies into has the old objects in it
// already. It takes them all to be live, and scans none. The few fields of theirs that point into
// the nursery are roots (remembered.cpp).
#include "runtime/heap/heap.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "runtime/object.h"
#include "runtime/process.h"
#include "runtime/report/report.h"
#include "runtime/stack/roots.h"

namespace rootwalk::runtime {
namespace {

class Collector {
 public:
  CollectionEnded run(const Collection& collection, const StoppedWorld& world) {
    from_ = &collection.from;
    to_ = &collection.to;
    is_minor_ = collection.extent == Extent::Minor;
    values_ = value_format_for_heap();
    is_watched_ = is_watched();
    if (options().stress) check_every_header();
    const std::vector<LoneRoot> remembered =
        is_minor_ ? take_remembered_fields() : std::vector<LoneRoot>();
    const Address first_copy = to_->top + word_size;

    walk_.begin({0, collection.cause, *from_, *to_, values_, describe_inert, collection.extent},
                move_root);
    pins_ = world.pins();
    pinned_.hold(pins_, *from_, is_minor_);
    if (!remembered.empty() || pinned_.bytes() != 0) note_addresses_in_malloc();
    world.visit_stacks(walk_);
    walk_.visit(registered_roots());
    walk_.visit_listed_globals(needs_moving);
    world.visit_thread_locals(walk_, needs_moving);
    walk_.visit(remembered);
    scan_all(first_copy);

    remember_collection(walk_.number(), *from_, walk_.calls());
    for (const Space& place : pinned_.release())
      remember_collection(walk_.number(), place, walk_.calls());
    return walk_.end(*to_);
  }

 private:
  // A store past an object's end is otherwise noticed only if the object is live.
  void check_every_header() const {
    for (Address object = first_object(*from_); object <= from_->top;
         object = next_object(object)) {
      check_bounds(object);
    }
  }

  // The walk takes plain functions, so these three find the collector for themselves.

  // Nobody promised that a global holds only objects, just because its type has references: a union
  // may hold a number. So even a strict collector leaves alone whatever is not, and never was, in
  // the heap. A global may also be up to date, because it was registered or is listed twice.
  static bool needs_moving(Address value) {
    const Collector& collector = the<Collector>();
    const Address address = collector.values_.untagged(value);
    if (lies_in(*collector.to_, address)) return false;
    return lies_in(*collector.from_, address) || is_stale(address);
  }

  static std::string describe_inert(Address word) {
    const Collector& collector = the<Collector>();
    const Address address = collector.values_.untagged(word);
    if (!collector.values_.is_number(word)) {
      if (collector.pinned_.holds(address)) return "a pinned object";
      if (collector.is_old(address)) return "an old object";
    }
    const bool is_inert = collector.values_.is_number(word) || collector.is_inert(word);
    return is_inert ? describe_inert_word(word) : "";
  }

  static Address move_root(Address base) {
    return for_this_system([base] {
      Collector& collector = the<Collector>();
      if (const Address moved = collector.move(base)) return moved;
      return collector.move_unusual_root(base);
    });
  }

  [[gnu::noinline]] Address move_unusual_root(Address base) {
    if (const Address moved = move_unusual(base)) return moved;
    // A stack cell that two frames list is already up to date the second time.
    if (to_->has_object_at(values_.untagged(base))) return base;
    if (const auto root = walk_.root_with_base(base)) {
      stop_on_bad_root(*root, walk_.frame(), *from_);
    }
    stop_on_bad_move(base, walk_.frame());
  }

  // A copy may lead to an object that is pinned, and that to more to copy.
  void scan_all(Address first_copy) {
    std::vector<LoneRoot> pinned_fields = pinned_.take_fields();
    do {
      walk_.visit(pinned_fields);
      for_this_system([&] {
        values_.number_mask == 0 ? scan_copies<false>(first_copy) : scan_copies<true>(first_copy);
      });
      first_copy = to_->top + word_size;
      pinned_fields = pinned_.take_fields();
    } while (!pinned_fields.empty());
  }

  template <bool has_numbers>
  void scan_copies(Address first_copy) {
    // to_->top runs ahead as the loop copies more.
    for (Address object = first_copy; object <= to_->top; object = next_object(object)) {
      const std::size_t fields = header_of(object).pointer_fields();
      for (std::size_t i = 0; i < fields; ++i) {
        Address& field = *word_at(object + i * word_size);
        const Address before = field;
        if (before != 0 && !(has_numbers && values_.is_number(before))) {
          field = move(before);
          if (field == 0) [[unlikely]] {
            field = move_unusual(before);
            if (field == 0) stop_on_bad_field(before, object, i, *from_);
          }
        }
        if (is_watched_) announce(FieldScanned{object, i, before, field});
      }
    }
  }

  // What becomes of a word that is not the plain address of an object; 0 if it is a bad reference.
  [[gnu::noinline]] Address move_unusual(Address word) {
    const Address address = values_.untagged(word);
    if (is_old(address)) return word;
    if (const Address moved = move(address)) return moved | values_.tag_of(word);
    if (pinned_.reach(address)) return word;
    if (pinned_.has(address)) {
      return (has_new_address(address) ? header_of(address).bits : copy(address)) |
             values_.tag_of(word);
    }
    return is_inert(word) || is_in_pinned_old_object(address) ? word : 0;
  }

  // A thread's argument may point into the middle of an object, since that doesn't move.
  bool is_in_pinned_old_object(Address address) const {
    const Address object = is_minor_ ? to_->object_around(address) : 0;
    return object != 0 && std::ranges::any_of(pins_, [&](const PinRequest& pin) {
             return to_->object_around(pin.address & address_bits) == object;
           });
  }

  bool is_old(Address address) const { return is_minor_ && to_->has_object_at(address); }

  bool is_inert(Address word) const {
    const Address address = values_.untagged(word);
    if (address == 0) return true;
    return !options().strict && !is_within(*from_, address) && !is_within(*to_, address) &&
           !is_stale(address);
  }

  // The object's new address, or 0 if there is no object at this address that may move.
  [[gnu::always_inline]] Address move(Address object) {
    if (!from_->has_object_at(object)) return 0;
    if (has_new_address(object)) return header_of(object).bits;
    if (is_pinned(object)) return 0;
    check_bounds(object);
    return copy(object);
  }

  [[gnu::always_inline]] Address copy(Address object) {
    Header& header = header_of(object);
    const Address copy = to_->add_object(header);
    copy_words(words_at(copy, header.words()), words_at(object, header.words()));
    header.bits = copy;
    if (is_watched_) announce(ObjectCopied{object, view_of(copy)});
    return copy;
  }

  // Most objects are too small to be worth a call.
  static void copy_words(std::span<Address> to, std::span<const Address> from) {
    constexpr std::size_t few = 8;
    const std::size_t count = from.size();
    if (count > few) {
      std::memcpy(to.data(), from.data(), count * word_size);
      return;
    }
#pragma GCC unroll few
    for (std::size_t i = 0; i < few && i < count; ++i) to[i] = from[i];
  }

  bool has_new_address(Address object) const {
    return may_start_object(*to_, header_of(object).bits);
  }
  static bool is_pinned(Address object) { return header_of(object).bits == object; }

  // What a program stores past the end of an object would not be copied with it. It lands on the
  // next header, so an object is whole if its own header leads to the next, and that one is intact.
  [[gnu::always_inline]] void check_bounds(Address object) const {
    if (!looks_like_object(*from_, object)) stop_on_damaged_header(object);
    const Address next = next_object(object);
    if (next > from_->top) return;
    if (!from_->has_object_at(next)) stop_on_damaged_header(object);
    if (header_of(next).is_plausible() || has_new_address(next) || is_pinned(next)) return;
    stop_on_overrun(view_of(object));
  }

  ObjectSpace* from_ = nullptr;
  ObjectSpace* to_ = nullptr;
  std::span<const PinRequest> pins_;
  ValueFormat values_;
  bool is_minor_ = false;
  bool is_watched_ = false;
  PinnedObjects& pinned_ = the<PinnedObjects>();
  RootWalk& walk_ = the<RootWalk>();
};

}  // namespace

ValueFormat value_format_for_heap() {
  const ValueFormat values = value_format();
  if ((values.tag_bits & address_bits) >= word_size) {
    stop(StopStatus::Misuse,
         formatted("unsupported: --tag-bits=%#lx on rootwalk's heap, whose objects are 8-aligned; "
                   "a tag may use the lowest 3 bits and the highest 17",
                   values.tag_bits));
  }
  return values;
}

CollectionEnded collect(const Collection& collection, const StoppedWorld& world) {
  return the<Collector>().run(collection, world);
}

}  // namespace rootwalk::runtime
