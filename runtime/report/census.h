// Which object is which. Addresses are long and change at every collection, so the log and the
// explorer number objects in the order of their allocation, and follow them through the events.
//
// A collection begins by *condemning* the objects that it may free: those of the nursery if it is
// a minor one, and otherwise all. Each that is then copied or pinned lives on under its number, and
// the rest are forgotten at the end. So #3 is still #3 when it has been promoted to the old space.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/events.h"
#include "runtime/object.h"

namespace rootwalk::runtime {

inline bool is_field(const Root& root) {
  return root.kind == RootKind::Remembered || root.kind == RootKind::PinnedField;
}

class Census {
 public:
  struct Entry {
    Address address = 0;
    std::uint64_t number = 0;  // 0 if there is no such object.
    std::size_t bytes = 0;     // With the header.
  };
  using Entries = std::vector<Entry>;  // In address order.

  struct Tally {
    std::size_t objects = 0;
    std::size_t bytes = 0;
  };
  // Of the latest collection. The last three count some of the first.
  struct Tallies {
    Tally condemned;
    Tally outside;  // They were pinned once, and lie in no space.
    Tally copied;
    Tally pinned;
  };

  void take(const Allocated& event) {
    const Object& object = event.object;
    add(others_, {object.address, ++allocations_, (object.words.size() + 1) * word_size});
  }

  void take(const CollectionBegan& event) {
    extent_ = event.extent;
    tallies_ = {};
    if (event.cause == Cause::OwnCollector) return;
    if (extent_ == Extent::Major) condemned_ = std::exchange(old_, {});
    for (const Entry& entry : std::exchange(others_, {})) {
      const bool is_outside = !lies_in(event.from, entry.address);
      const bool is_spared = is_outside && extent_ == Extent::Minor;
      add(is_spared ? others_ : condemned_, entry);
      if (is_outside && !is_spared) count(tallies_.outside, entry);
    }
    for (const Entry& entry : condemned_) count(tallies_.condemned, entry);
  }

  void take(const ObjectPinned& event) {
    const Entry entry = find_movable(event.object.address);
    if (entry.number == 0) return;
    count(tallies_.pinned, entry);
    add(others_, entry);
  }

  void take(const ObjectCopied& event) {
    Entry entry = find_in(condemned_, event.from);
    entry.address = event.copy.address;
    count(tallies_.copied, entry);
    add(extent_ == Extent::Whole ? others_ : old_, entry);
  }

  void take(const CollectionEnded& /*event*/) { condemned_.clear(); }

  // The object that the pointer points into, or just past. A copied one is at both its addresses.
  Entry find(Address pointer) const {
    for (const Entries* entries : {&condemned_, &others_, &old_}) {
      if (const Entry entry = find_in(*entries, pointer); entry.number != 0) return entry;
    }
    return {};
  }

  // The same, if that object is condemned and not pinned.
  Entry find_movable(Address pointer) const {
    const Entry entry = find_in(condemned_, pointer);
    return entry.number != 0 && find_in(others_, pointer).number == 0 ? entry : Entry{};
  }

  // What describe_inert has said of a word, with "an old object" made "the old object #3".
  std::string with_number(std::string_view inert, Address untagged) const {
    if (!is_resident(inert)) return std::string(inert);
    return "the" + std::string(inert.substr(inert.find(' '))) + " #" +
           std::to_string(find(untagged).number);
  }

  // Whether describe_inert has said that a word is a reference to an object that stays put.
  static bool is_resident(std::string_view inert) {
    return inert == "an old object" || inert == "a pinned object";
  }

  // For a root that is a field: "field 1 of the old object #3".
  std::string name_field(const Root& root) const {
    const bool is_old = find_in(old_, root.holder).number != 0;
    return "field " + std::to_string(root.base_location) + " of " +
           with_number(is_old ? "an old object" : "a pinned object", root.holder);
  }

  const Entries& condemned() const { return condemned_; }
  const Entries& old() const { return old_; }
  const Tallies& tallies() const { return tallies_; }

 private:
  static void count(Tally& tally, const Entry& entry) {
    ++tally.objects;
    tally.bytes += entry.bytes;
  }

  // Each thread allocates from a buffer of its own, so a new object is only near the end.
  static void add(Entries& entries, const Entry& entry) {
    if (entries.empty() || entries.back().address < entry.address) return entries.push_back(entry);
    entries.insert(std::ranges::upper_bound(entries, entry.address, {}, &Entry::address), entry);
  }

  static Entry find_in(const Entries& entries, Address pointer) {
    if (entries.empty() || pointer < entries.front().address) return {};
    const Entry& entry =
        *std::prev(std::ranges::upper_bound(entries, pointer, {}, &Entry::address));
    return pointer - entry.address < entry.bytes ? entry : Entry{};
  }

  std::uint64_t allocations_ = 0;
  Extent extent_ = Extent::Whole;
  Entries condemned_;
  Entries old_;     // In the old space of the generational collector.
  Entries others_;  // In the space where objects are born, or pinned.
  Tallies tallies_;
};

}  // namespace rootwalk::runtime
