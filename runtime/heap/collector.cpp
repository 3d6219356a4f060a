// One collection: Cheney's algorithm, with its roots taken from the stack maps.
//
// Every object that a root points to is copied into an empty space. Then the copies are scanned in
// order, and every object that a field points to is copied after them, until the scan catches up.
// So the new space is its own work list, and garbage is never touched. Nothing else on the stack is
// looked at: a reference that is in no record keeps its old address, and is stale from then on.
#include "runtime/heap/heap.h"

#include <cstring>
#include <utility>
#include <vector>

#include "runtime/code/modules.h"
#include "runtime/object.h"
#include "runtime/process.h"
#include "runtime/report/report.h"
#include "runtime/stack/walk.h"

namespace rootwalk::runtime {
namespace {

class Collector {
 public:
  CollectionEnded run(const Collection& collection, Registers& registers,
                      std::span<const GlobalRoot> registered) {
    begin(collection);
    walk_stack(registers, [&](const Frame& frame) { visit_frame(frame); });
    visit_globals(registered);
    visit_listed_globals();
    scan_copies();

    remember_collection(totals_.number, *from_, calls_);
    totals_.to = *to_;
    announce(totals_);
    return std::exchange(totals_, {});
  }

 private:
  void begin(const Collection& collection) {
    from_ = &collection.from;
    to_ = &collection.to;
    totals_ = {collection.number, *from_};
    calls_.clear();
    update_roots_ = hooks().update_roots;
    is_watched_ = is_watched();
    if (options().stress) check_every_header();
    announce(CollectionBegan{collection.number, collection.cause, *from_, *to_});
  }

  // A store past an object's end is otherwise noticed only if the object is live.
  void check_every_header() const {
    for (Address object = first_object(*from_); object <= from_->top;
         object = next_object(object)) {
      check_bounds(object);
    }
  }

  void visit_frame(const Frame& frame) {
    CallSite& site = frame.site();
    // For a later report of a stale pointer, note each call once, however deep a recursion goes.
    if (site.last_collection != totals_.number) calls_.push_back(&site.point);
    site.last_collection = totals_.number;
    ++totals_.frames;
    if (!site.point.record) ++totals_.frames_without_record;
    if (is_watched_) announce(frame.description());

    site_ = &site;
    pairs_.resize(site.roots.size());
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      pairs_[i] = {frame.slot_of(site.roots[i].base), frame.slot_of(site.roots[i].derived)};
    }
    update_pairs();
  }

  void visit_globals(std::span<const GlobalRoot> globals) {
    site_ = nullptr;
    globals_ = globals;
    pairs_.clear();
    for (const GlobalRoot& global : globals) pairs_.push_back({global.slot, global.slot});
    update_pairs();
  }

  // The globals that the compiler listed because their types hold references. Nobody promised that
  // these hold only objects: a union may hold a number, and a front end may have objects of its own
  // in static memory. Whatever is not, and never was, in the heap is left alone. So is a global
  // that is already up to date, because it was also registered or is listed twice.
  void visit_listed_globals() {
    for (const std::span<const global_roots::Run> table : tables_of_global_roots()) {
      for (const auto& [address, count, stride] : table) {
        for (std::size_t i = 0; i < count && address != 0; ++i) {
          const GlobalRoot global{word_at(address + i * stride)};
          if (needs_moving(*global.slot)) visit_globals({&global, 1});
        }
      }
    }
  }

  bool needs_moving(Address value) const {
    if (value == 0 || lies_in(*to_, value)) return false;
    return lies_in(*from_, value) || is_stale(value);
  }

  void update_pairs() {
    if (pairs_.empty()) return;
    totals_.roots += pairs_.size();
    if (is_watched_) {
      update_pairs_aloud();
    } else {
      update_roots_(pairs_, move_root);
    }
  }

  // The same, with an event before and after for each root.
  void update_pairs_aloud() {
    std::vector<Root> roots(pairs_.size());
    for (std::size_t i = 0; i < roots.size(); ++i) {
      roots[i] = read_root(i);
      announce(RootRead{roots[i]});
    }
    update_roots_(pairs_, move_root);
    for (std::size_t i = 0; i < roots.size(); ++i) {
      announce(RootRewritten{roots[i], *pairs_[i].base, *pairs_[i].derived});
    }
  }

  // The step takes a plain function, so this one finds the collector for itself.
  static Address move_root(Address base) {
    Collector& collector = the<Collector>();
    if (const Address moved = collector.move(base)) return moved;
    // A stack cell that two frames list is already up to date the second time.
    if (collector.to_->has_object_at(base)) return base;
    collector.stop_on_root(base);
  }

  void scan_copies() {
    // to_->top runs ahead as the loop copies more.
    for (Address object = first_object(*to_); object <= to_->top; object = next_object(object)) {
      const std::size_t fields = header_of(object).pointer_fields();
      for (std::size_t i = 0; i < fields; ++i) {
        Address& field = word_at(object)[i];
        const Address before = field;
        if (before != 0) {
          field = move(before);
          if (field == 0) stop_on_bad_field(before, object, i, *from_);
        }
        if (is_watched_) announce(FieldScanned{object, i, before, field});
      }
    }
  }

  // The object's new address, or 0 if there is no object at this address.
  [[gnu::always_inline]] Address move(Address object) {
    if (!from_->has_object_at(object)) return 0;
    Header& header = header_of(object);
    if (is_forwarded(header)) return header.bits;
    check_bounds(object);

    const Address copy = to_->add_object(header);
    copy_words(word_at(copy), word_at(object), header.words());
    header.bits = copy;
    if (is_watched_) announce(ObjectCopied{object, view_of(copy)});
    return copy;
  }

  // Most objects are too small to be worth a call.
  static void copy_words(Address* to, const Address* from, std::size_t count) {
    constexpr std::size_t few = 8;
    if (count > few) {
      std::memcpy(to, from, count * word_size);
      return;
    }
#pragma GCC unroll few
    for (std::size_t i = 0; i < few && i < count; ++i) to[i] = from[i];
  }

  bool is_forwarded(Header header) const { return may_start_object(*to_, header.bits); }

  // What a program stores past the end of an object would not be copied with it. It lands on the
  // next header, so an object is whole if its own header leads to the next, and that one is intact.
  [[gnu::always_inline]] void check_bounds(Address object) const {
    if (!looks_like_object(*from_, object)) stop_on_damaged_header(object);
    const Address next = next_object(object);
    if (next > from_->top) return;
    if (!from_->has_object_at(next)) stop_on_damaged_header(object);
    const Header header = header_of(next);
    if (!header.is_plausible() && !is_forwarded(header)) stop_on_overrun(view_of(object));
  }

  Root read_root(std::size_t index) const {
    Root root = site_ ? site_->roots[index].identity : Root{globals_[index].kind};
    root.base_slot = reinterpret_cast<Address>(pairs_[index].base);
    root.derived_slot = reinterpret_cast<Address>(pairs_[index].derived);
    root.base = *pairs_[index].base;
    root.derived = *pairs_[index].derived;
    return root;
  }

  [[noreturn]] void stop_on_root(Address base) const {
    const CodePoint frame = site_ ? site_->point : CodePoint{};
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      if (*pairs_[i].base == base) stop_on_bad_root(read_root(i), frame, *from_);
    }
    stop_on_bad_move(base, frame);
  }

  ObjectSpace* from_ = nullptr;
  ObjectSpace* to_ = nullptr;
  CollectionEnded totals_;
  steps::UpdateRoots update_roots_ = nullptr;
  bool is_watched_ = false;
  Calls calls_;  // Those found on the stack so far.

  // The roots being updated: those of the frame at site_, or else the globals.
  const CallSite* site_ = nullptr;
  std::span<const GlobalRoot> globals_;
  std::vector<steps::RootPair> pairs_;
};

}  // namespace

CollectionEnded collect(const Collection& collection, Registers& registers,
                        std::span<const GlobalRoot> registered) {
  return the<Collector>().run(collection, registers, registered);
}

}  // namespace rootwalk::runtime
