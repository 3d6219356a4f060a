// One collection. The step `copy_and_scan` does the copying, and this file is the Heap that it is
// given. It knows where the roots are, and which words are references to objects that must move.
//
// Nothing on the stack is looked at but the roots that the stack maps list: a reference that is in
// no record keeps its old address, and is stale from then on.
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
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/object.h"
#include "runtime/process.h"
#include "runtime/report/report.h"
#include "runtime/stack/roots.h"
#include "runtime/steps/copy_scan.h"

namespace rootwalk::runtime {
namespace {

class Collector final : public steps::Heap {
 public:
  CollectionEnded run(const Collection& collection, const StoppedWorld& world) {
    from_ = &collection.from;
    to_ = &collection.to;
    is_minor_ = collection.extent == Extent::Minor;
    values_ = value_format_for_heap();
    if (options().stress) check_every_header();
    fields_ = is_minor_ ? take_remembered_fields() : std::vector<LoneRoot>();

    walk_.begin({0, collection.cause, *from_, *to_, values_, describe_inert, collection.extent},
                move_root);
    pins_ = world.pins();
    pinned_.hold(pins_, *from_, is_minor_);
    if (!fields_.empty() || pinned_.bytes() != 0) note_addresses_in_malloc();

    // A copy may lead to an object that is pinned, whose fields are roots for another round.
    world_ = &world;
    do {
      run_step();
      fields_ = pinned_.take_fields();
    } while (!fields_.empty());

    remember_collection(walk_.number(), *from_, walk_.calls());
    for (const Space& place : pinned_.release())
      remember_collection(walk_.number(), place, walk_.calls());
    return walk_.end(*to_);
  }

  void move_roots(Move move) override {
    if (std::exchange(move_, move)) stop_on_bad_step("called move_roots twice");
    if (const StoppedWorld* world = std::exchange(world_, nullptr)) {
      world->visit_stacks(walk_);
      walk_.visit(registered_roots());
      walk_.visit_listed_globals(needs_moving);
      world->visit_thread_locals(walk_, needs_moving);
      walk_.visit(fields_);
      fields_ = pinned_.take_fields();
    }
    walk_.visit(fields_);
  }

 private:
  void run_step() {
    top_ = &to_->top;
    first_copy_ = next_copy() - to_->begin;
    move_ = nullptr;
    if (values_.number_mask != 0) {
      shortcuts_.number_mask = values_.number_mask;
      shortcuts_.number_pattern = values_.number_pattern;
    }
    // They take an address for a pointer, and announce nothing.
    if (!is_simulated() && !is_watched()) {
      shortcuts_.are_on = true;
      shortcuts_.old_starts = from_->starts();
      shortcuts_.old_bytes = from_->top - from_->begin;
      shortcuts_.new_starts = to_->starts();
      shortcuts_.limit = to_->plain_limit();
    }
    hooks().copy_and_scan(*this);
    if (!move_) stop_on_bad_step("returned without calling move_roots");
    shortcuts_ = {};  // A report searches memory for a stale address, and must not find one here.
  }

  [[noreturn]] static void stop_on_bad_step(const std::string& deed) {
    stop(StopStatus::Misuse, "the step copy_and_scan " + deed);
  }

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
    Collector& collector = the<Collector>();
    if (const steps::Object object = collector.usual_target_of(base)) [[likely]] {
      return collector.move_(collector, object);
    }
    return collector.move_unusual_root(base);
  }

  [[gnu::noinline]] Address move_unusual_root(Address base) {
    const std::optional<steps::Object> target = classify(base);
    if (target) return *target ? move_(*this, *target) | values_.tag_of(base) : base;
    // A stack cell that two frames list is already up to date the second time.
    if (to_->has_object_at(values_.untagged(base))) return base;
    if (const auto root = walk_.root_with_base(base)) {
      stop_on_bad_root(*root, walk_.frame(), *from_);
    }
    stop_on_bad_move(base, walk_.frame());
  }

  // ---- What the step asks when no shortcut serves ----

  steps::Object find_target(Address word) override {
    if (const std::optional<steps::Object> target = classify(word)) return *target;
    for (Address copy = to_->begin + first_copy_; copy <= to_->top; copy = next_object(copy)) {
      const std::span fields = words_at(copy, header_of(copy).pointer_fields());
      const auto field = std::ranges::find(fields, word);
      if (field != fields.end()) stop_on_bad_field(word, copy, field - fields.begin(), *from_);
    }
    stop_on_bad_step(formatted("asked for the target of %#lx, which is in no field", word));
  }

  steps::Object allocate_slowly(Header header) override {
    if (!header.is_plausible() || header.footprint() > to_->end - to_->top) {
      stop_on_bad_step("has filled the new space, or gave `allocate` what is no header");
    }
    const Address copy = to_->add_object(header);
    if (shortcuts_.are_on) shortcuts_.limit = to_->plain_limit();
    return object_at(copy);
  }

  steps::Object find_copy(Address address) override { return object_at(address); }

  void forward_slowly(steps::Object object, steps::Object copy) override {
    object.words[-1] = copy.address;
    announce(ObjectCopied{object.address, view_of(copy.address)});
  }

  void set_field_slowly(steps::Object copy, std::size_t index, Address word) override {
    announce(FieldScanned{copy.address, index, std::exchange(copy.words[index], word), word});
  }

  // An empty object may lie at the very end of its memory, but its header doesn't.
  static steps::Object object_at(Address address) {
    return {address, word_at(address - word_size) + 1};
  }

  // ---- What a word is ----

  // The object that must move, if there is one. Nothing if the word is a bad reference.
  std::optional<steps::Object> classify(Address word) {
    return for_this_system([&]() -> std::optional<steps::Object> {
      const Address address = values_.untagged(word);
      if (is_old(address)) return steps::Object{};
      if (may_move(address)) return object_at(address);
      if (pinned_.reach(address)) return steps::Object{};
      if (pinned_.has(address)) return object_at(address);
      if (is_inert(word) || is_in_pinned_old_object(address)) return steps::Object{};
      return std::nullopt;
    });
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

  // Whether it is an object of the space that is being emptied, and is not pinned.
  bool may_move(Address object) const {
    if (!from_->has_object_at(object)) return false;
    if (has_new_address(object)) return true;
    if (is_pinned(object)) return false;
    check_bounds(object);
    return true;
  }

  bool has_new_address(Address object) const {
    return may_start_object(*to_, header_of(object).bits);
  }
  static bool is_pinned(Address object) { return header_of(object).bits == object; }

  // What a program stores past the end of an object would not be copied with it. It lands on the
  // next header, so an object is whole if its own header leads to the next, and that one is intact.
  void check_bounds(Address object) const {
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
  const StoppedWorld* world_ = nullptr;  // Until its roots have been moved.
  std::vector<LoneRoot> fields_;         // The roots in objects that don't move.
  std::uint64_t first_copy_ = 0;         // Of this round, from the beginning of the space.
  Move move_ = nullptr;                  // The step's.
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
