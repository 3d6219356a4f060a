#include "viz/run/collections.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <span>

#include "ir/prose.h"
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
  if (root.kind == runtime::RootKind::ThreadLocal || runtime::is_field(root)) return word;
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
constexpr std::size_t most_pins = 4;
constexpr std::size_t most_residents = 8;

// Where there are several stacks.
constexpr std::size_t most_threads = 6;
constexpr std::size_t most_suspended = 3;
constexpr std::size_t most_frames_of_each = 5;
constexpr std::size_t most_roots_of_each = 6;

using Group = RecordedFrame::Group;

Group group_of(runtime::RootKind kind) {
  if (kind == runtime::RootKind::ThreadLocal) return Group::ThreadLocals;
  if (kind == runtime::RootKind::Remembered) return Group::Remembered;
  return kind == runtime::RootKind::PinnedField ? Group::PinnedFields : Group::Globals;
}

RecordedThread::Place place_of(runtime::StoppedAt place) {
  switch (place) {
    case runtime::StoppedAt::Asking: return RecordedThread::Place::Asking;
    case runtime::StoppedAt::Poll: return RecordedThread::Place::Poll;
    case runtime::StoppedAt::Runtime: return RecordedThread::Place::Runtime;
    case runtime::StoppedAt::ForeignCall: return RecordedThread::Place::Foreign;
  }
  return {};
}

std::string in_words(const runtime::ObjectPinned& pin, SiteRecorder& sites) {
  switch (pin.reason) {
    case runtime::Pin::Argument:
      return fmt::format("is pinned: thread {} has handed it to {}, which has not returned",
                         pin.thread, sites.name_of(pin.callee));
    case runtime::Pin::ThreadArgument:
      return fmt::format("is pinned: thread {} was started with it", pin.thread);
    case runtime::Pin::ThreadResult:
      return fmt::format("is pinned: thread {} ended with it", pin.thread);
    case runtime::Pin::Joined:
      return fmt::format("is pinned: thread {} got it from pthread_join", pin.thread);
    case runtime::Pin::Neighbour: return "is pinned too, for lying on the same pages as another";
    case runtime::Pin::Earlier:
      return "was pinned earlier, and only a major collection can move it";
  }
  return "";
}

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
// pointer or a remembered field that moves.
std::uint32_t interest_of(const Collection& collection) {
  constexpr std::uint32_t enough = 4;
  std::uint32_t roots = 0;
  bool is_special = false;
  for (const RecordedFrame& frame : collection.frames) {
    for (const RecordedRoot& root : frame.roots) {
      if (root.base.before == 0 || !root.inert.empty()) continue;
      ++roots;
      is_special |= root.derived.before != root.base.before || frame.group == Group::Remembered;
    }
  }
  return (is_special ? 2 * enough : 0) + std::min(roots, enough) +
         std::min<std::uint64_t>(collection.copy_count, enough);
}

}  // namespace

std::string word_text(std::uint64_t word) {
  const auto number = static_cast<std::int64_t>(word);
  return number == static_cast<std::int32_t>(number) ? std::to_string(number)
                                                     : fmt::format("{:#x}", word);
}

Target CollectionRecorder::target_of(Address pointer) const {
  const runtime::Census::Entry entry = census_.find_movable(pointer);
  return {entry.address, entry.number};
}

RecordedObject CollectionRecorder::describe(const runtime::Object& object, Address address) const {
  RecordedObject recorded{census_.find(address).number, address, 0, object.words.size()};
  recorded.is_outside = !runtime::lies_in(began_.from, address);
  for (const Address word : object.words.first(std::min(object.words.size(), most_words))) {
    if (recorded.fields.size() == object.pointer_fields) {
      recorded.data.push_back(word_text(word));
      continue;
    }
    const std::string inert = began_.describe_inert(word);
    const Address to = began_.values.untagged(word);
    if (inert.empty() || runtime::Census::is_resident(inert)) {
      recorded.fields.push_back({to, to, census_.find(to).number,
                                 tag_text(began_.values.tag_of(word)),
                                 census_.with_number(inert, to)});
    } else {
      recorded.fields.push_back({.inert = printable(inert), .text = pointer_text(word)});
    }
  }
  return recorded;
}

void CollectionRecorder::add_step(StepKind kind, std::size_t owner, std::size_t part) {
  collection_.steps.push_back(
      {kind, static_cast<std::uint32_t>(owner), static_cast<std::uint32_t>(part)});
}

std::size_t CollectionRecorder::add_frame(RecordedFrame frame) {
  add_step(StepKind::Frame, collection_.frames.size());
  collection_.frames.push_back(std::move(frame));
  return collection_.frames.size() - 1;
}

// Roots that are in no frame are shown as a few more frames, one for each group.
std::size_t CollectionRecorder::frame_for(const runtime::Root& root) {
  if (is_in_a_frame(root.kind)) return frame_;
  const std::vector<RecordedFrame>& frames = collection_.frames;
  const auto found = std::ranges::find(frames, group_of(root.kind), &RecordedFrame::group);
  return found != frames.end() ? found - frames.begin() : add_frame({.group = group_of(root.kind)});
}

void CollectionRecorder::add_old_object(Address address) {
  std::vector<RecordedObject>& residents = collection_.residents;
  const bool is_old =
      began_.extent == runtime::Extent::Minor && runtime::lies_in(began_.to, address);
  if (!is_old || residents.size() == most_residents) return;
  if (std::ranges::count(residents, address, &RecordedObject::address) != 0) return;
  residents.push_back(describe(runtime::view_of(address), address));
  residents.back().is_outside = false;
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

void CollectionRecorder::take(const runtime::WorldStopped& event) {
  const auto site = [&](const runtime::CodePoint& point) {
    return point.address == 0 ? no_index : sites_.number_of(point);
  };
  const auto slowest =
      std::ranges::max_element(event.threads, {}, &runtime::ThreadStopped::nanoseconds);
  std::size_t others = 0;
  threads_.clear();
  thread_count_ = event.threads.size();
  for (const runtime::ThreadStopped& thread : event.threads) {
    const bool is_notable = thread.place == runtime::StoppedAt::Asking || &thread == &*slowest;
    if (!is_notable && thread_count_ > most_threads && ++others > most_threads - 2) continue;
    threads_.push_back({thread.thread, place_of(thread.place), site(starts_[thread.thread]),
                        site(thread.call), site(thread.callee), thread.nanoseconds});
  }
}

void CollectionRecorder::take(const runtime::CollectionBegan& event) {
  using Extent = Collection::Extent;
  census_.take(event);
  began_ = event;
  collection_ = {event.number, in_words(event.cause)};
  collection_.extent = event.extent == runtime::Extent::Minor   ? Extent::Minor
                       : event.extent == runtime::Extent::Major ? Extent::Major
                                                                : Extent::Whole;
  collection_.stacks.emplace_back();
  collection_.thread_count = std::exchange(thread_count_, 0);
  // A major collection shares the handshake of the minor one before it.
  if (collection_.thread_count == 0 && collection_.extent != Extent::Major) threads_.clear();
  if (collection_.thread_count != 0) collection_.threads = threads_;
  callee_.reset();
  newest_.clear();
  collection_.is_foreign = event.cause == runtime::Cause::OwnCollector;
  const std::span condemned = census_.condemned();
  collection_.object_count = condemned.size();
  collection_.outside_count = census_.tallies().outside.objects;
  collection_.old_count = census_.old().size();
  for (const auto& entry : condemned.last(std::min(condemned.size(), most_copies + most_garbage))) {
    newest_.push_back(describe(runtime::view_of(entry.address), entry.address));
  }
}

void CollectionRecorder::take(const runtime::ObjectPinned& event) {
  const Address address = event.object.address;
  census_.take(event);
  collection_.pinned_count = census_.tallies().pinned.objects;
  std::erase_if(newest_, [&](const RecordedObject& old) { return old.address == address; });
  std::vector<RecordedObject>& residents = collection_.residents;
  if (residents.size() >= most_pins) return;
  if (std::ranges::count(residents, address, &RecordedObject::address) != 0) return;
  add_step(StepKind::Pin, residents.size());
  residents.push_back(describe(event.object, address));
  residents.back().pin = in_words(event, sites_);
}

void CollectionRecorder::take(const runtime::StackVisited& event) {
  std::vector<RecordedStack>& stacks = collection_.stacks;
  if (has_one_stack()) stacks.clear();
  callee_.reset();
  if (event.is_suspended) {
    if (std::cmp_less(std::ranges::count_if(stacks, &RecordedStack::is_suspended),
                      most_suspended)) {
      stacks.push_back({fmt::format("Suspended, last run by thread {}", event.thread), 0, true});
      return;
    }
  } else if (threads_.empty() ||
             std::ranges::count(threads_, event.thread, &RecordedThread::number) != 0) {
    stacks.push_back({fmt::format("Thread {}", event.thread), event.thread});
    return;
  }
  if (stacks.empty() || stacks.back().left_out == 0) {
    add_step(StepKind::Skip, stacks.size());
    stacks.emplace_back();
  }
  stacks.back().title = counted(++stacks.back().left_out, "more stack");
}

void CollectionRecorder::take(const runtime::FrameVisited& event) {
  if (!collection_.is_foreign) look_for_old_addresses(event);
  call_ = event.call;
  frame_ = no_index;
  const auto depth = static_cast<std::uint32_t>(collection_.frame_count++);
  const auto stack = static_cast<std::uint32_t>(collection_.stacks.size() - 1);
  const std::size_t count = ++collection_.stacks[stack].frame_count;
  const std::size_t most = has_one_stack() ? most_frames : most_frames_of_each;
  if (collection_.stacks[stack].left_out != 0) return;
  if (count <= most) {
    frame_ = add_frame({.site = sites_.number_of(event.call),
                        .stack = stack,
                        .depth = depth,
                        .has_shadow_entry = event.call.has_shadow_entry});
  }
  if (count == most + 1) add_step(StepKind::Skip, stack);
}

void CollectionRecorder::take(const runtime::RootRead& event) {
  const runtime::Root& root = event.root;
  const std::uint64_t turn = roots_read_++;
  frame_ = frame_for(root);
  if (frame_ == no_index) return;
  RecordedFrame& frame = collection_.frames[frame_];
  const bool has_room = has_one_stack() || frame.group != Group::None;
  if (++frame.root_count > (has_room ? most_roots : most_roots_of_each)) return;
  add_step(StepKind::Read, frame_, frame.roots.size());
  waiting_.push_back({turn, frame_, frame.roots.size()});
  RecordedRoot& recorded = frame.roots.emplace_back();
  recorded = {sites_.word_of(root, call_, /*is_base=*/true),
              sites_.word_of(root, call_, /*is_base=*/false)};
  if (runtime::is_field(root)) {
    recorded.base.name = recorded.derived.name = census_.name_field(root);
    add_old_object(root.holder);
  } else if (root.kind == runtime::RootKind::ThreadLocal) {
    recorded.base.name = recorded.derived.name = began_.name_root(root, call_);
  }
  if (event.inert.empty()) {
    recorded.target = collection_.is_foreign ? Target{root.object()} : target_of(root.object());
    const auto offset = static_cast<Address>(root.offset());
    recorded.distance =
        root.offset() < 0 ? fmt::format("− {}", -offset) : fmt::format("+ {}", offset);
    return;
  }
  if (runtime::Census::is_resident(event.inert)) {
    const runtime::Census::Entry entry = census_.find(root.object());
    recorded.inert = census_.with_number(event.inert, root.object());
    recorded.target = {entry.address, entry.number};
    for (RootWord* word : {&recorded.base, &recorded.derived}) {
      word->after = word->before;
      word->after_text = word->before_text;
    }
    return add_old_object(entry.address);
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
  census_.take(event);
  ++collection_.copy_count;
  std::erase_if(newest_, [&](const RecordedObject& old) { return old.address == event.from; });

  // While fields are scanned, no root is waiting to be rewritten.
  const bool is_for_root = roots_read_ > roots_rewritten_;
  if (is_for_root && frame_ == no_index) {
    auto& steps = collection_.steps;
    ++std::ranges::find(steps.rbegin(), steps.rend(), StepKind::Skip, &CollectionStep::kind)->part;
  }
  if (collection_.objects.size() == most_copies) return;
  RecordedObject object = describe(event.copy, event.from);
  object.copy = event.copy.address;
  const auto leads_here = [&](const Waiting& each) {
    return collection_.frames[each.frame].roots[each.root].base.before == event.from;
  };
  if (!is_for_root) {
    pending_ = std::move(object);
  } else if (std::ranges::any_of(waiting_, leads_here)) {
    add_copy(std::move(object));
  }
}

void CollectionRecorder::take(const runtime::RootRewritten& event) {
  const std::uint64_t turn = roots_rewritten_++;
  if (waiting_.empty() || waiting_.front().turn != turn) return;
  const Waiting rewritten = waiting_.front();
  waiting_.pop_front();
  RecordedRoot& root = collection_.frames[rewritten.frame].roots[rewritten.root];
  if (!root.inert.empty()) return;
  root.base.after = event.new_base - event.root.base_tag;
  root.derived.after = event.new_derived - event.root.derived_tag;
  for (RootWord* word : {&root.base, &root.derived}) word->after_text = pointer_text(word->after);
  if (root.base.before == 0) return;
  if (collection_.is_foreign) add_moved_address(root.base);
  add_step(StepKind::Rewrite, rewritten.frame, rewritten.root);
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
  object->fields[event.field].after = began_.values.untagged(event.after);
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
  for (const Waiting& each : waiting_) {
    const Address address = collection_.frames[each.frame].roots[each.root].target.object;
    // The header of one that was copied is a forwarding pointer.
    if (target_of(address).serial != 0 && runtime::header_of(address).is_plausible()) {
      add(describe(runtime::view_of(address), address));
    }
  }
  std::ranges::for_each(std::span(newest_).last(std::min(newest_.size(), most_garbage)), add);
  for (RecordedObject& resident : collection_.residents) {
    const Address* word = runtime::words_at(resident.address, resident.fields.size()).data();
    for (RecordedField& field : resident.fields) {
      if (field.inert.empty()) field.after = began_.values.untagged(*word);
      ++word;
    }
  }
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
    callee_->has_other_stacks = !has_one_stack();
  }
  const auto note = [&](const std::optional<Sighting>& owner, const Address* word,
                        std::uint32_t reg) {
    if (!owner || target_of(*word & runtime::address_bits).serial == 0) return;
    Sighting& sighting = sightings_.emplace_back(*owner);
    sighting.word = word;
    sighting.leftover.dwarf_register = reg;
    if (reg == no_index) sighting.leftover.address = runtime::address_in_program(word);
  };
  for (const std::uint16_t reg : dwarf::callee_saved) note(callee_, frame.register_slots[reg], reg);
  const std::size_t count = (frame.frame_end - frame.stack_pointer) / runtime::word_size;
  for (const Address& word :
       runtime::words_at(frame.stack_pointer, std::min(count, most_frame_words))) {
    note(callee_, &word, no_index);
    note(callee, &word, no_index);  // It may be an argument on the stack.
  }
}

void CollectionRecorder::take(const runtime::CollectionEnded& event) {
  constexpr std::size_t most_leftovers = 1 << 18;
  collection_.is_finished = true;
  finish();
  if (collection_.is_foreign) return;
  for (Sighting& sighting : sightings_) {
    const Address pointer = sighting.leftover.pointer = *sighting.word & runtime::address_bits;
    const runtime::Census::Entry entry = census_.find_movable(pointer);
    if (entry.number == 0) continue;
    sighting.begin = entry.address;
    sighting.end = entry.address + entry.bytes;
    if (leftovers_.size() == most_leftovers) leftovers_.pop_front();
    leftovers_.push_back(sighting);
  }
  sightings_.clear();
  census_.take(event);
}

std::vector<Leftover> CollectionRecorder::leftovers_of(const runtime::StaleUse& use) const {
  constexpr std::size_t most = 1 << 10;
  std::vector<Leftover> found;
  std::vector<Leftover> elsewhere;  // Perhaps on another stack, so nothing is known of its frame.
  for (const Sighting& sighting : leftovers_) {
    if (sighting.collection != use.collection || found.size() + elsewhere.size() == most) continue;
    if (use.pointer < sighting.begin || use.pointer >= sighting.end) continue;
    const auto frame = std::ranges::find(use.frame_ends, sighting.leftover.frame_end);
    if (sighting.has_other_stacks && frame == use.frame_ends.end()) {
      elsewhere.push_back(sighting.leftover);
      continue;
    }
    found.push_back(sighting.leftover);
    // The backtrace may not reach as far as a deep frame.
    found.back().has_returned =
        frame == use.frame_ends.end()
            ? !use.frame_ends.empty() && sighting.leftover.frame_end < use.frame_ends.back()
            : use.stack[frame - use.frame_ends.begin()].function_address != sighting.function;
  }
  return found.empty() ? elsewhere : found;
}

}  // namespace rootwalk::viz
