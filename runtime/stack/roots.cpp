#include "runtime/stack/roots.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>
#include <string>
#include <utility>

#include "runtime/code/modules.h"
#include "runtime/object.h"
#include "runtime/process.h"

namespace rootwalk::runtime {

void RootWalk::begin(CollectionBegan collection, steps::MoveObject move) {
  collection.number = ++collections_;
  collection.name_root = name_base;
  collection_ = collection;
  totals_ = {collection.number, collection.from};
  move_ = move;
  update_roots_ = hooks().update_roots;
  is_watched_ = is_watched();
  needs_care_ =
      is_watched_ || collection.values.number_mask != 0 || collection.cause == Cause::OwnCollector;
  calls_.clear();
  heads_seen_ = 0;
  if (!updated_.empty()) updated_.clear();
  announce(collection);
}

CollectionEnded RootWalk::end(const Space& to) {
  totals_.to = to;
  announce(totals_);
  // A report searches memory for a stale address, and must not find one here.
  collection_ = {};
  return std::exchange(totals_, {});
}

// ---- The stack ----

namespace {

[[noreturn, gnu::noinline]] void stop_on_wrong_count() {
  stop(StopStatus::Misuse, "the step walk_stack must give one pair for each root of a frame");
}

}  // namespace

void RootWalk::visit_stack(Registers& registers, ThreadStack& stack) {
  const Address stack_pointer = registers.general[dwarf::rsp];
  stack.end_of_program(registers);  // The first time, this reads the program's modules.
  find_shadow_entries(stack_pointer, stack);
  walk(registers, stack);
  // The walk may have come upon a library with its own list.
  find_shadow_entries(stack_pointer, stack);
}

void RootWalk::end_stacks() {
  site_ = nullptr;
  frame_end_ = 0;
  entries_.insert(entries_.end(), strays_.begin(), strays_.end());
  strays_.clear();
  visit_shadow_entries(UINT64_MAX);
}

void RootWalk::visit(const steps::Frame& frame, std::span<const steps::RootPair> pairs) {
  CallSite& site = site_at(frame.return_address);
  if (pairs.size() != site.roots.size()) stop_on_wrong_count();
  if (site.last_collection != collections_) note_call(site);
  ++totals_.frames;
  if (!site.point.record) ++totals_.frames_without_record;
  site_ = &site;
  pairs_ = pairs;
  if (needs_care_) [[unlikely]] {
    return visit_with_care(frame, site);
  }
  update_pairs();
}

// For a later report of a stale pointer. Each call is noted once, however deep a recursion goes.
[[gnu::noinline]] void RootWalk::note_call(CallSite& site) {
  calls_.push_back(&site.point);
  site.last_collection = collections_;
}

[[gnu::noinline]] void RootWalk::visit_with_care(const steps::Frame& frame, CallSite& site) {
  frame_end_ = steps::end_of(frame, site, *this);
  site.point.has_shadow_entry = !entries_.empty() && entries_.back() < frame_end_;
  if (is_watched_) announce(describe_frame(frame, site));
  update_pairs();
  visit_shadow_entries(frame_end_);
}

// ---- The shadow stack ----

namespace {

// As LLVM's GarbageCollection manual gives it. The roots follow, a word each.
struct ShadowEntry {
  Address next;
  Address map;  // It begins with the number of roots, in 32 bits.
};

const ShadowEntry& entry_at(Address address) {
  return *reinterpret_cast<const ShadowEntry*>(bytes_at(address, sizeof(ShadowEntry)));
}

}  // namespace

// A `longjmp` skips the code that takes entries off the list. They are then below the stack
// pointer, or in some newer frame, where they may lead anywhere, or round in a circle.
void RootWalk::find_shadow_entries(Address stack_pointer, ThreadStack& stack) {
  for (; heads_seen_ < shadow_stack_heads().size(); ++heads_seen_) {
    Address entry = *shadow_stack_heads()[heads_seen_];
    Address landmark = 0;
    for (std::size_t count = 1; entry != 0; entry = entry_at(entry).next, ++count) {
      const bool is_below = entry < stack_pointer;
      if ((is_below && stack.contains(entry)) || entry == landmark || entry_at(entry).map == 0) {
        stop(StopStatus::StaleOrUnwalkable,
             "llvm_gc_root_chain leads to the entry of a function that has ended; after a longjmp, "
             "the program must give it back the value that it had at the setjmp");
      }
      if (std::has_single_bit(count)) landmark = entry;
      (is_below ? strays_ : entries_).push_back(entry);
      needs_care_ = true;
    }
    std::ranges::sort(entries_, std::greater{});
  }
}

[[gnu::noinline]] void RootWalk::visit_shadow_entries(Address end) {
  const RootKind kind = site_ ? RootKind::Shadow : RootKind::StrayShadow;
  for (; !entries_.empty() && entries_.back() < end; entries_.pop_back()) {
    const Address slots = entries_.back() + sizeof(ShadowEntry);
    std::int32_t count = 0;
    std::memcpy(&count, bytes_at(entry_at(entries_.back()).map, sizeof count), sizeof count);
    shadow_roots_.clear();
    for (std::int32_t i = 0; i < count; ++i) {
      shadow_roots_.push_back(
          {word_at(slots + i * word_size), kind, static_cast<std::uint32_t>(i)});
    }
    visit(shadow_roots_);
  }
}

// ---- The roots that are in no record ----

void RootWalk::visit(std::span<const LoneRoot> roots) {
  lone_pairs_.clear();
  for (const LoneRoot& root : roots) lone_pairs_.push_back({root.slot, root.slot});
  pairs_ = lone_pairs_;
  lone_roots_ = roots;
  update_pairs();
  lone_roots_ = {};
}

void RootWalk::visit_listed_globals(bool (*is_wanted)(Address value)) {
  for (const std::span<const global_roots::Run> table : tables_of_global_roots()) {
    visit_runs(table, {}, is_wanted);
  }
}

void RootWalk::visit_runs(std::span<const global_roots::Run> runs, LoneRoot model,
                          bool (*is_wanted)(Address value)) {
  for (const auto& [address, count, stride] : runs) {
    for (std::size_t i = 0; i < count && address != 0; ++i) {
      model.slot = word_at(model.holder + address + i * stride);
      const Address value = *model.slot;
      if (value == 0 || collection_.values.is_number(value) || !is_wanted(value)) continue;
      if (!updated_.contains(model.slot)) visit({&model, 1});
    }
  }
}

// ---- Updating some roots ----

[[gnu::always_inline]] inline void RootWalk::update_pairs() {
  if (pairs_.empty()) return;
  totals_.roots += pairs_.size();
  if (needs_care_) [[unlikely]] {
    update_pairs_with_care();
  } else {
    update_roots_(pairs_, move_);
  }
}

// The same, but it leaves out the pairs that must not be moved, and has events for each root.
[[gnu::noinline]] void RootWalk::update_pairs_with_care() {
  const ValueFormat& values = collection_.values;
  // Where numbers end in 00, the address that an allocator returns looks like one. The code that
  // adds a tag to it makes a derived pointer, and by that the base is known for a reference.
  std::vector<const Address*> tagged_bases;
  for (const auto [base, derived] : pairs_) {
    if (values.is_number(*base) && !values.is_number(*derived) &&
        values.untagged(*derived) == *base) {
      tagged_bases.push_back(base);
    }
  }
  std::ranges::sort(tagged_bases);

  std::vector<Root> roots;
  movable_.clear();
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    const Address* slot = pairs_[i].base;
    const bool is_tagged_base = std::ranges::binary_search(tagged_bases, slot);
    const bool is_repeat = !updated_.empty() && updated_.contains(slot);
    if (!is_repeat && (is_tagged_base || !values.is_number(*slot))) movable_.push_back(pairs_[i]);
    if (!is_watched_) continue;
    std::string inert = is_repeat ? "up to date already" : collection_.describe_inert(*slot);
    if (*slot == 0 || (is_tagged_base && values.untagged(*slot) != 0)) inert.clear();
    announce(RootRead{roots.emplace_back(read_root(i)), inert});
  }
  if (!movable_.empty()) update_roots_(movable_, move_);
  for (std::size_t i = 0; i < roots.size(); ++i) {
    announce(RootRewritten{roots[i], *pairs_[i].base, *pairs_[i].derived});
  }

  // A global may be listed by two modules, and a word of a caller's frame by its callee too. We
  // know our own copies when we see them, but a program's `move` would copy those again.
  if (collection_.cause != Cause::OwnCollector) return;
  for (const steps::RootPair& pair : movable_) {
    if (address_in_program(pair.base) >= frame_end_) updated_.insert(pair.base);
  }
}

Root RootWalk::read_root(std::size_t index) const {
  const auto identity_of = [](const LoneRoot& lone) {
    return Root{.kind = lone.kind,
                .base_location = lone.index,
                .derived_location = lone.index,
                .holder = lone.holder,
                .thread = lone.thread};
  };
  Root root = lone_roots_.empty() ? site_->identities[index] : identity_of(lone_roots_[index]);
  root.base_slot = address_in_program(pairs_[index].base);
  root.derived_slot = address_in_program(pairs_[index].derived);
  root.base = *pairs_[index].base;
  root.derived = *pairs_[index].derived;
  // The low bits of a pointer into an object are part of its offset.
  const ValueFormat& values = collection_.values;
  root.base_tag = values.tag_of(root.base);
  root.derived_tag = values.tag_of(root.derived);
  if (values.untagged(root.derived) != root.object()) root.derived_tag &= ~address_bits;
  return root;
}

std::optional<Root> RootWalk::root_with_base(Address base) const {
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    if (*pairs_[i].base == base) return read_root(i);
  }
  return std::nullopt;
}

}  // namespace rootwalk::runtime
