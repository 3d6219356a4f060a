#include "viz/run/collections.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <span>

#include "runtime/format/dwarf.h"
#include "runtime/format/statepoint.h"
#include "runtime/object.h"
#include "viz/words.h"

namespace rootwalk::viz {

// ---- Sites ----

namespace {

std::string pointer_text(Address word) { return word == 0 ? "null" : fmt::format("{:#x}", word); }
std::string tag_text(Address tag) { return tag == 0 ? "" : fmt::format("{:#x}", tag); }

// Of code that the page doesn't show, only its record and its source position are known.
Site site_outside(const runtime::CodePoint& point, const pipeline::SourceTerms& terms) {
  Site site{point.address, point.function.empty() ? "foreign code" : printable(point.function)};
  if (!point.in_program) return site;
  site.is_elsewhere = true;
  if (!point.function.empty()) site.name.insert(0, "@");
  site.where = printable(terms.describe_code(point));
  if (!point.record) return site;
  site.record = point.record - point.table->records.data();
  const stack_map::Statepoint roles = *as_statepoint(*point.table, *point.record);
  for (const stack_map::Location& location : locations_of(*point.table, *point.record)) {
    const std::size_t index = site.locations.size();
    site.locations.push_back({to_string(*point.table, location),
                              printable(terms.describe_location(point, index)), no_index,
                              roles.role(index) == stack_map::Role::Deopt});
  }
  return site;
}

}  // namespace

Site site_at(const ShownFunction& shown, ir::ValueId instruction) {
  const SourceLine written = shown.source_line(instruction);
  Site site{.name = printable(shown.name()),
            .function = shown.focus.function.index,
            .instruction = instruction.index,
            .line = shown.line(instruction),
            .source_file = written.file.index,
            .source_line = written ? written.line : 0,
            .where = printable(shown.where(instruction))};
  if (shown.is_poll(instruction) && site.line != 0) site.where.insert(0, "the poll before ");
  return site;
}

std::uint32_t SiteRecorder::number_of(const runtime::CodePoint& point) {
  const auto [entry, is_new] =
      numbers_.try_emplace({point.address, point.is_return_address}, numbers_.size());
  if (is_new) sites_.push_back(describe(point));
  return entry->second;
}

std::vector<Site> SiteRecorder::take_new_sites() {
  const auto fresh = std::span(sites_).subspan(std::exchange(taken_, sites_.size()));
  return {fresh.begin(), fresh.end()};
}

Site SiteRecorder::describe(const runtime::CodePoint& point) {
  const pipeline::CodeOrigin origin = terms_->find(point);
  if (!origin.function) return site_outside(point, *terms_);
  const ShownFunction& shown =
      shown_functions_.try_emplace(origin.function, compilation_, Focus{origin.function})
          .first->second;
  Site site = site_at(shown, origin.instruction);
  site.address = point.address;
  if (!origin.record) return site;

  site.mark = shown.safepoint_mark(origin.instruction);
  site.record = origin.record->index;
  for (const emit::LocationAccount& entry : origin.record->locations) {
    site.locations.push_back(
        {name(entry), printable(terms_->describe_location(point, site.locations.size())),
         shown.source(entry.origin).index, entry.role == stack_map::Role::Deopt});
  }
  return site;
}

RootWord SiteRecorder::word_of(const runtime::Root& root, const runtime::CodePoint& call,
                               bool is_base) {
  const Address tag = is_base ? root.base_tag : root.derived_tag;
  const Address before = (is_base ? root.base : root.derived) - tag;
  RootWord word{.address = is_base ? root.base_slot : root.derived_slot,
                .before = before,
                .before_text = pointer_text(before),
                .tag = tag_text(tag)};
  if (root.kind == runtime::RootKind::Global || root.kind == runtime::RootKind::Payload) {
    word.name = root.kind == runtime::RootKind::Payload
                    ? "the last exception's payload"
                    : printable(pipeline::SourceTerms::describe_global(word.address));
    return word;
  }
  const std::uint32_t index = is_base ? root.base_location : root.derived_location;
  if (root.kind == runtime::RootKind::Shadow || root.kind == runtime::RootKind::StrayShadow) {
    word.place = fmt::format("shadow[{}]", index);
    if (is_in_a_frame(root.kind) && !call.record) {
      word.name = printable(terms_->describe_location(call, index));
    }
    return word;
  }
  const Site& site = sites_[number_of(call)];
  if (index < site.locations.size()) {
    word.name = site.locations[index].name;
    word.value = site.locations[index].value;
  }
  // The record has a whole vector's place, and a cell's address.
  stack_map::Location location = locations_of(*call.table, *call.record)[index];
  if (root.kind == runtime::RootKind::Cell) {
    location.kind = stack_map::LocationKind::Indirect;
  } else if (location.size > runtime::word_size) {
    if (!word.name.empty()) word.name += fmt::format("[{}]", root.lane);
    location.offset += static_cast<std::int32_t>(root.lane * runtime::word_size);
  }
  word.place = stack_map::to_string(*call.table, location);
  return word;
}

// ---- One collection ----

namespace {

constexpr std::size_t most_frames = 8;
constexpr std::size_t most_roots = 12;  // In one frame.
constexpr std::size_t most_copies = 16;
constexpr std::size_t most_garbage = 6;
constexpr std::size_t most_words = 8;  // Of one object.

const char* in_words(runtime::Cause cause) {
  switch (cause) {
    case runtime::Cause::HeapFull: return "the heap is full";
    case runtime::Cause::Stress: return "the run is under stress";
    case runtime::Cause::Requested: return "the program called @rw_collect";
    case runtime::Cause::Poll: return "a poll asked for it";
    case runtime::Cause::OwnCollector: return "the program's own collector asks for its roots";
  }
  return "";
}

// A point for each root and each copied object, up to four of each, and eight for having a derived
// pointer.
std::uint32_t interest_of(const Collection& collection) {
  constexpr std::uint32_t enough = 4;
  std::uint32_t roots = 0;
  bool has_derived = false;
  for (const RecordedFrame& frame : collection.frames) {
    for (const RecordedRoot& root : frame.roots) {
      if (root.base.before != 0) ++roots;
      if (root.derived.before != root.base.before) has_derived = true;
    }
  }
  return (has_derived ? 2 * enough : 0) + std::min(roots, enough) +
         std::min<std::uint64_t>(collection.copy_count, enough);
}

}  // namespace

std::string word_text(std::uint64_t word) {
  const auto number = static_cast<std::int64_t>(word);
  return number == static_cast<std::int32_t>(number) ? std::to_string(number)
                                                     : fmt::format("{:#x}", word);
}

// A pointer just past an object's end points at the next one's header, so it counts for the first.
Target CollectionRecorder::target_of(Address pointer) const {
  const auto after = std::ranges::upper_bound(objects_, pointer, {}, &Target::object);
  return after == objects_.begin() || pointer > from_.top ? Target{} : *std::prev(after);
}

RecordedObject CollectionRecorder::describe(const runtime::Object& object, Address address) const {
  RecordedObject recorded{target_of(address).serial, address, 0, object.words.size()};
  for (const Address word : object.words.first(std::min(object.words.size(), most_words))) {
    if (recorded.fields.size() == object.pointer_fields) {
      recorded.data.push_back(word_text(word));
    } else if (const std::string inert = describe_inert_(word); !inert.empty()) {
      recorded.fields.push_back({.inert = printable(inert), .text = pointer_text(word)});
    } else {
      const Address to = values_.untagged(word);
      recorded.fields.push_back({to, to, target_of(to).serial, tag_text(values_.tag_of(word))});
    }
  }
  return recorded;
}

void CollectionRecorder::add_step(StepKind kind, std::size_t owner, std::size_t part) {
  collection_.steps.push_back(
      {kind, static_cast<std::uint32_t>(owner), static_cast<std::uint32_t>(part)});
}

void CollectionRecorder::add_frame(std::uint32_t site) {
  add_step(StepKind::Frame, collection_.frames.size());
  collection_.frames.push_back({site});
  is_in_frame_ = true;
  rewritten_ = 0;
}

void CollectionRecorder::add_copy(RecordedObject object) {
  add_step(StepKind::Copy, collection_.objects.size());
  collection_.objects.push_back(std::move(object));
}

void CollectionRecorder::add_moved_address(const RootWord& base) {
  const std::vector<RecordedObject>& objects = collection_.objects;
  if (objects.size() < most_copies &&
      std::ranges::count(objects, base.before, &RecordedObject::address) == 0) {
    add_copy(
        {.address = base.before, .copy = base.after, .data = {base.before_text, base.after_text}});
  }
}

void CollectionRecorder::take(const runtime::Allocated& event) {
  objects_.push_back({event.object.address, ++allocations_});
}

void CollectionRecorder::take(const runtime::CollectionBegan& event) {
  collection_ = {event.number, in_words(event.cause)};
  from_ = event.from;
  is_in_frame_ = is_in_globals_ = false;
  values_ = event.values;
  describe_inert_ = event.describe_inert;
  callee_.reset();
  newest_.clear();
  collection_.is_foreign = event.cause == runtime::Cause::OwnCollector;
  if (collection_.is_foreign) return;
  collection_.object_count = objects_.size();
  for (const Target& target :
       std::span(objects_).last(std::min(objects_.size(), most_copies + most_garbage))) {
    newest_.push_back(describe(runtime::view_of(target.object), target.object));
  }
}

void CollectionRecorder::take(const runtime::FrameVisited& event) {
  if (!collection_.is_foreign) look_for_old_addresses(event);
  call_ = event.call;
  is_in_frame_ = false;
  if (++collection_.frame_count <= most_frames) {
    add_frame(sites_.number_of(event.call));
    collection_.frames.back().has_shadow_entry = event.call.has_shadow_entry;
  }
  if (collection_.frame_count == most_frames + 1) add_step(StepKind::Skip, 0);
}

void CollectionRecorder::take(const runtime::RootRead& event) {
  const runtime::Root& root = event.root;
  ++unfinished_roots_;
  // The roots that are in no frame come last, and are shown as one more frame.
  if (!is_in_a_frame(root.kind) && !std::exchange(is_in_globals_, true)) add_frame(no_index);
  if (!is_in_frame_) return;
  RecordedFrame& frame = collection_.frames.back();
  if (++frame.root_count > most_roots) return;
  add_step(StepKind::Read, collection_.frames.size() - 1, frame.roots.size());
  RecordedRoot& recorded = frame.roots.emplace_back();
  recorded = {sites_.word_of(root, call_, /*is_base=*/true),
              sites_.word_of(root, call_, /*is_base=*/false)};
  if (event.inert.empty()) {
    recorded.target = collection_.is_foreign ? Target{root.object()} : target_of(root.object());
    const auto offset = static_cast<Address>(root.offset());
    recorded.distance =
        root.offset() < 0 ? fmt::format("− {}", -offset) : fmt::format("+ {}", offset);
    return;
  }
  recorded.inert = printable(event.inert);
  for (const auto& [word, bits] :
       {std::pair{&recorded.base, root.base}, {&recorded.derived, root.derived}}) {
    word->before = 0;
    word->before_text = word->after_text = pointer_text(bits);
    word->tag.clear();
  }
}

void CollectionRecorder::take(const runtime::ObjectCopied& event) {
  copies_.push_back({event.copy.address, target_of(event.from).serial});
  ++collection_.copy_count;
  std::erase_if(newest_, [&](const RecordedObject& old) { return old.address == event.from; });

  // While fields are scanned, no root is waiting to be rewritten.
  const bool is_for_root = unfinished_roots_ > 0;
  if (is_for_root && !is_in_frame_) ++collection_.steps.back().part;
  if (collection_.objects.size() == most_copies) return;
  RecordedObject object = describe(event.copy, event.from);
  object.copy = event.copy.address;
  const auto leads_here = [&](const RecordedRoot& root) { return root.base.before == event.from; };
  if (!is_for_root) {
    pending_ = std::move(object);
  } else if (is_in_frame_ && std::ranges::any_of(collection_.frames.back().roots, leads_here)) {
    add_copy(std::move(object));
  }
}

void CollectionRecorder::take(const runtime::RootRewritten& event) {
  --unfinished_roots_;
  if (!is_in_frame_ || rewritten_ == most_roots) return;
  RecordedRoot& root = collection_.frames.back().roots[rewritten_];
  const std::size_t index = rewritten_++;
  if (!root.inert.empty()) return;
  root.base.after = event.new_base - event.root.base_tag;
  root.derived.after = event.new_derived - event.root.derived_tag;
  for (RootWord* word : {&root.base, &root.derived}) word->after_text = pointer_text(word->after);
  if (root.base.before == 0) return;
  if (collection_.is_foreign) add_moved_address(root.base);
  add_step(StepKind::Rewrite, collection_.frames.size() - 1, index);
}

// The runtime tells of a field last, when it has been read, followed and rewritten.
void CollectionRecorder::take(const runtime::FieldScanned& event) {
  std::optional<RecordedObject> copied = std::exchange(pending_, std::nullopt);
  std::vector<RecordedObject>& objects = collection_.objects;
  const auto object = std::ranges::find(objects, event.object, &RecordedObject::copy);
  if (event.before == 0 || event.field >= most_words || object == objects.end()) return;
  const std::size_t owner = object - objects.begin();
  add_step(StepKind::Scan, owner, event.field);
  if (!object->fields[event.field].inert.empty()) return;
  object->fields[event.field].after = values_.untagged(event.after);
  if (copied) add_copy(std::move(*copied));
  add_step(StepKind::Update, owner, event.field);
}

void CollectionRecorder::finish() {
  // If the run was stopped, a root may point into an object that was never copied.
  std::vector<RecordedObject>& objects = collection_.objects;
  const auto add = [&](const RecordedObject& object) {
    if (std::ranges::count(objects, object.address, &RecordedObject::address) == 0) {
      objects.push_back(object);
    }
  };
  for (std::size_t i = rewritten_;
       unfinished_roots_ > 0 && is_in_frame_ && i < collection_.frames.back().roots.size(); ++i) {
    const auto [address, serial] = collection_.frames.back().roots[i].target;
    const bool is_copied = std::ranges::count(copies_, serial, &Target::serial) != 0;
    if (serial != 0 && !is_copied) add(describe(runtime::view_of(address), address));
  }
  std::ranges::for_each(std::span(newest_).last(std::min(newest_.size(), most_garbage)), add);
  collection_.interest = interest_of(collection_);
}

// ---- What a collection leaves behind ----
//
// A stale pointer is used long after the collection that missed it, when its frame may be gone. So
// each collection notes where the stack still points into the old space. That is seldom more than
// a few words, since what was stale before points into older spaces.

void CollectionRecorder::look_for_old_addresses(const runtime::FrameVisited& frame) {
  constexpr std::size_t most_frame_words = 1 << 12;
  const std::optional<Sighting> callee = std::exchange(callee_, std::nullopt);
  if (frame.call.in_program) {
    const auto value_of = [&](std::uint16_t number) { return *frame.register_slots[number]; };
    callee_ = {{.site = sites_.number_of(frame.call),
                .depth = static_cast<std::uint32_t>(collection_.frame_count),
                .frame_end = frame.frame_end,
                .bases = {frame.stack_pointer, value_of(dwarf::rbp), value_of(dwarf::rbx)}},
               nullptr,
               frame.call.function_address,
               collection_.number};
  }
  const auto note = [&](const std::optional<Sighting>& owner, const Address* word,
                        std::uint32_t reg) {
    if (!owner || !runtime::lies_in(from_, *word & runtime::address_bits)) return;
    Sighting& sighting = sightings_.emplace_back(*owner);
    sighting.word = word;
    sighting.leftover.dwarf_register = reg;
    if (reg == no_index) sighting.leftover.address = reinterpret_cast<Address>(word);
  };
  for (const std::uint16_t reg : dwarf::callee_saved) note(callee_, frame.register_slots[reg], reg);
  const std::size_t count = (frame.frame_end - frame.stack_pointer) / runtime::word_size;
  for (const Address& word :
       std::span(runtime::word_at(frame.stack_pointer), std::min(count, most_frame_words))) {
    note(callee_, &word, no_index);
    note(callee, &word, no_index);  // It may be an argument on the stack.
  }
}

void CollectionRecorder::take(const runtime::CollectionEnded& /*event*/) {
  constexpr std::size_t most_leftovers = 1 << 18;
  collection_.is_finished = true;
  finish();
  if (collection_.is_foreign) return;
  for (Sighting& sighting : sightings_) {
    const Address pointer = sighting.leftover.pointer = *sighting.word & runtime::address_bits;
    const auto after = std::ranges::upper_bound(objects_, pointer, {}, &Target::object);
    if (after == objects_.begin() || pointer > from_.top) continue;
    sighting.begin = std::prev(after)->object;
    sighting.end = after == objects_.end() ? from_.top + runtime::word_size : after->object;
    if (leftovers_.size() == most_leftovers) leftovers_.pop_front();
    leftovers_.push_back(sighting);
  }
  sightings_.clear();
  objects_ = std::exchange(copies_, {});
}

std::vector<Leftover> CollectionRecorder::leftovers_of(const runtime::StaleUse& use) const {
  constexpr std::size_t most = 1 << 10;
  std::vector<Leftover> found;
  for (const Sighting& sighting : leftovers_) {
    if (sighting.collection != use.collection || found.size() == most) continue;
    if (use.pointer < sighting.begin || use.pointer >= sighting.end) continue;
    const auto frame = std::ranges::find(use.frame_ends, sighting.leftover.frame_end);
    found.push_back(sighting.leftover);
    // The backtrace may not reach as far as a deep frame.
    found.back().has_returned =
        frame == use.frame_ends.end()
            ? !use.frame_ends.empty() && sighting.leftover.frame_end < use.frame_ends.back()
            : use.stack[frame - use.frame_ends.begin()].function_address != sighting.function;
  }
  return found;
}

}  // namespace rootwalk::viz
