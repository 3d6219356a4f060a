#include "runtime/heap/collector.h"

#include <cstring>
#include <vector>

#include "runtime/object.h"
#include "runtime/process.h"
#include "runtime/report/bad_reference.h"
#include "runtime/report/history.h"
#include "runtime/stack/frame.h"

namespace rootwalk::runtime {
namespace {

class Collector {
 public:
  CollectionEnded run(const CollectionBegan& plan, Registers& registers,
                      std::span<const GlobalRoot> globals) {
    begin(plan);
    walk_stack(registers, [&](const Frame& frame) { visit_frame(frame); });
    visit_globals(globals);
    scan_copies();

    remember_collection(totals_.number, from_, calls_);
    totals_.to = to_;
    announce(totals_);
    return totals_;
  }

 private:
  void begin(const CollectionBegan& plan) {
    from_ = plan.from;
    to_ = plan.to;
    totals_ = {plan.number, from_};
    calls_.clear();
    update_roots_ = hooks().update_roots;
    is_watched_ = is_watched();
    is_exact_ = options().stress != 0;
    if (is_exact_) find_object_starts();
    announce(plan);
  }

  void find_object_starts() {
    starts_object_.assign(word_index(from_.top) + 1, false);
    for (Address object = first_object(from_); object <= from_.top; object = next_object(object)) {
      if (!looks_like_object(from_, object)) stop_on_damaged_header(object);
      starts_object_[word_index(object)] = true;
    }
  }

  void visit_frame(const Frame& frame) {
    CallSite& site = frame.site();
    // The history wants each call once, however deep a recursion goes.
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

  void update_pairs() {
    if (pairs_.empty()) return;
    totals_.roots += pairs_.size();
    if (is_watched_) {
      update_pairs_aloud();
    } else {
      update_roots_(pairs_, move_root);
    }
  }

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
    if (looks_like_object(collector.to_, base)) return base;
    collector.stop_on_root(base);
  }

  void scan_copies() {
    // to_.top runs ahead as the loop copies more.
    for (Address object = first_object(to_); object <= to_.top; object = next_object(object)) {
      const std::size_t fields = header_of(object).pointer_fields();
      for (std::size_t i = 0; i < fields; ++i) {
        Address& field = word_at(object)[i];
        const Address before = field;
        if (before != 0) {
          field = move(before);
          if (field == 0) stop_on_bad_field(before, object, i, from_);
        }
        if (is_watched_) announce(FieldScanned{object, i, before, field});
      }
    }
  }

  // The object's new address, or 0 if there is no object at this address.
  [[gnu::always_inline]] Address move(Address object) {
    if (!may_start_object(from_, object)) return 0;
    if (is_exact_ && !starts_object_[word_index(object)]) return 0;
    Header& header = header_of(object);
    const bool is_forwarded = may_start_object(to_, header.bits);
    if (is_forwarded) return header.bits;
    // Raw data that was mistaken for a header must not make the copies outgrow their space.
    if (!looks_like_object(from_, object) || header.footprint() > to_.end - to_.top) return 0;

    const Address copy = to_.top + word_size;
    to_.top += header.footprint();
    std::memcpy(&header_of(copy), &header, header.footprint());
    header.bits = copy;
    if (is_watched_) announce(ObjectCopied{object, view_of(copy)});
    return copy;
  }

  std::size_t word_index(Address address) const { return (address - from_.begin) / word_size; }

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
      if (*pairs_[i].base == base) stop_on_bad_root(read_root(i), frame, from_);
    }
    stop_on_bad_move(base, frame);
  }

  Space from_;
  Space to_;
  CollectionEnded totals_;
  steps::UpdateRoots update_roots_ = nullptr;
  bool is_watched_ = false;
  bool is_exact_ = false;            // Whether to spend a pass on finding where objects start.
  std::vector<bool> starts_object_;  // By word of the old space.
  Calls calls_;                      // Those found on the stack so far.

  // The roots being updated: those of the frame at site_, or else the globals.
  const CallSite* site_ = nullptr;
  std::span<const GlobalRoot> globals_;
  std::vector<steps::RootPair> pairs_;
};

}  // namespace

CollectionEnded collect(const CollectionBegan& plan, Registers& registers,
                        std::span<const GlobalRoot> globals) {
  return the<Collector>().run(plan, registers, globals);
}

}  // namespace rootwalk::runtime
