#include "driver/run/collection_recorder.h"

#include <fmt/core.h>

#include <algorithm>

namespace rootwalk::driver {
namespace {

constexpr std::size_t most_frames = 8;
constexpr std::size_t most_roots = 12;  // In one frame.
constexpr std::size_t most_copies = 16;
constexpr std::size_t most_garbage = 6;
constexpr std::size_t most_words = 8;  // Of one object.

// In the orders of runtime::Cause and runtime::RootKind.
constexpr const char* causes[] = {"the heap is full", "the run is under stress",
                                  "the program called @rw_collect", "a poll asked for it"};
constexpr const char* root_kinds[] = {"pair", "cell", "global", "payload"};

viz::RecordedObject describe(const runtime::Object& object, std::uint64_t serial) {
  viz::RecordedObject recorded{serial, object.address, 0, object.pointer_fields,
                               object.words.size()};
  for (std::size_t word = 0; word < std::min(object.words.size(), most_words); ++word) {
    if (word < object.pointer_fields) {
      recorded.fields.push_back(object.words[word]);
    } else {
      recorded.data.push_back(word_text(object.words[word]));
    }
  }
  recorded.new_fields = recorded.fields;
  return recorded;
}

}  // namespace

std::string word_text(std::uint64_t word) {
  const auto number = static_cast<std::int64_t>(word);
  return number == static_cast<std::int32_t>(number) ? std::to_string(number)
                                                     : fmt::format("{:#x}", word);
}

std::uint64_t CollectionRecorder::serial_of(runtime::Address object) const {
  const auto found = std::ranges::lower_bound(serials_, object, {}, &Serials::value_type::first);
  return found == serials_.end() ? 0 : found->second;
}

void CollectionRecorder::add_step(StepKind kind, std::size_t owner, std::size_t part) {
  collection_.steps.push_back(
      {kind, static_cast<std::uint32_t>(owner), static_cast<std::uint32_t>(part)});
}

void CollectionRecorder::take(const runtime::Allocated& event) {
  serials_.emplace_back(event.object.address, ++allocations_);
}

void CollectionRecorder::take(const runtime::CollectionBegan& event) {
  collection_ = {event.number, causes[static_cast<std::size_t>(event.cause)]};
  is_in_frame_ = is_in_globals_ = false;
  const std::vector<runtime::Object> objects = runtime::objects_in(event.from);
  collection_.object_count = objects.size();
  newest_.clear();
  for (const runtime::Object& object :
       std::span(objects).last(std::min(objects.size(), most_copies + most_garbage))) {
    newest_.push_back(describe(object, serial_of(object.address)));
  }
}

bool CollectionRecorder::admit_frame() {
  is_in_frame_ = false;
  return ++collection_.frame_count <= most_frames;
}

void CollectionRecorder::add_frame(std::uint32_t site) {
  add_step(StepKind::Frame, collection_.frames.size());
  collection_.frames.push_back({site});
  is_in_frame_ = true;
  rewritten_ = 0;
}

void CollectionRecorder::take(const runtime::RootRead& event) {
  const runtime::Root& root = event.root;
  const bool is_global = root.kind >= runtime::RootKind::Global;
  if (is_global && !std::exchange(is_in_globals_, true)) add_frame(no_index);
  if (!is_in_frame_) return;
  viz::RecordedFrame& frame = collection_.frames.back();
  if (++frame.root_count > most_roots) return;
  add_step(StepKind::Read, collection_.frames.size() - 1, frame.roots.size());
  frame.roots.push_back({root_kinds[static_cast<std::size_t>(root.kind)], root.base_location,
                         root.derived_location, root.lane, root.base_slot, root.derived_slot,
                         root.base, root.derived});
}

void CollectionRecorder::take(const runtime::ObjectCopied& event) {
  const std::uint64_t serial = serial_of(event.from);
  serials_of_copies_.emplace_back(event.copy.address, serial);
  for (viz::RecordedObject& object : newest_) {
    if (object.address == event.from) object.copy = event.copy.address;
  }
  if (++collection_.copy_count > most_copies) return;
  add_step(StepKind::Copy, collection_.objects.size());
  viz::RecordedObject& object = collection_.objects.emplace_back(describe(event.copy, serial));
  object.copy = std::exchange(object.address, event.from);
}

void CollectionRecorder::take(const runtime::RootRewritten& event) {
  if (!is_in_frame_ || rewritten_ == most_roots) return;
  viz::RecordedRoot& root = collection_.frames.back().roots[rewritten_];
  root.new_base = event.new_base;
  root.new_derived = event.new_derived;
  if (root.base != 0) add_step(StepKind::Rewrite, collection_.frames.size() - 1, rewritten_);
  ++rewritten_;
}

void CollectionRecorder::take(const runtime::FieldScanned& event) {
  std::vector<viz::RecordedObject>& objects = collection_.objects;
  if (event.before == 0 || event.field >= most_words || event.object > objects.back().copy) return;
  const auto object = std::ranges::find(objects, event.object, &viz::RecordedObject::copy);
  object->new_fields[event.field] = event.after;
  add_step(StepKind::Scan, object - objects.begin(), event.field);
}

void CollectionRecorder::take(const runtime::CollectionEnded& /*event*/) {
  collection_.is_finished = true;
  std::erase_if(newest_, [](const viz::RecordedObject& object) { return object.copy != 0; });
  const auto garbage = std::span(newest_).last(std::min(newest_.size(), most_garbage));
  collection_.objects.insert(collection_.objects.end(), garbage.begin(), garbage.end());
  serials_.swap(serials_of_copies_);
  serials_of_copies_.clear();
}

}  // namespace rootwalk::driver
