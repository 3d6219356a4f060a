// Recording a run of the compiled program, for the explorer and the heap picture.
//
// The runtime tells of each allocation, root and copy as an event. A run has millions of those, so
// the recorder keeps as much as can be drawn: some 30 collections, and of each, the first few
// frames, roots and objects.
//
// The run is made in a child process with a time limit, and the child sends what it has recorded as
// it goes. So whatever the program does there is a recording, which also says how the run ended.
#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "driver/commands.h"
#include "ir/prose.h"
#include "pipeline/run.h"
#include "runtime/object.h"
#include "system/process.h"
#include "viz/explorer/page.h"
#include "viz/run/recording.h"
#include "viz/shown_function.h"
#include "viz/text.h"
#include "viz/words.h"

namespace rootwalk::driver {
namespace {

// ---- Sites ----

// Numbers the *sites*, or points in the code, that a recording mentions, and describes each once.
class SiteRecorder {
 public:
  explicit SiteRecorder(const pipeline::Compilation& compilation) : compilation_(compilation) {}

  std::uint32_t number_of(const runtime::CodePoint& point, const pipeline::SourceTerms& terms);

  // Those that have been numbered since the last call, in order.
  std::vector<viz::Site> take_new_sites() { return std::exchange(new_sites_, {}); }

 private:
  // A call returns to the very address at which the next instruction may fault, so a site is an
  // address and whether it is a return address.
  using Key = std::pair<runtime::Address, bool>;

  viz::Site describe(const runtime::CodePoint& point, const pipeline::CodeOrigin& origin);

  const pipeline::Compilation& compilation_;
  std::map<Key, std::uint32_t> numbers_;
  std::vector<viz::Site> new_sites_;
  std::map<ir::FunctionId, viz::ShownFunction> shown_functions_;
};

std::uint32_t SiteRecorder::number_of(const runtime::CodePoint& point,
                                      const pipeline::SourceTerms& terms) {
  const auto [entry, is_new] =
      numbers_.try_emplace({point.address, point.is_return_address}, numbers_.size());
  if (is_new) new_sites_.push_back(describe(point, terms.find(point)));
  return entry->second;
}

viz::Site SiteRecorder::describe(const runtime::CodePoint& point,
                                 const pipeline::CodeOrigin& origin) {
  viz::Site site{point.address,
                 point.function.empty() ? "foreign code" : viz::printable(point.function)};
  if (!origin.function) return site;

  const viz::ShownFunction& shown =
      shown_functions_.try_emplace(origin.function, compilation_, viz::Focus{origin.function})
          .first->second;
  site.name = viz::printable(shown.name());
  site.function = origin.function.index;
  site.instruction = origin.instruction.index;
  site.line = shown.line(origin.instruction);
  if (!origin.record) return site;

  site.mark = shown.safepoint_mark(origin.instruction);
  site.record = origin.record->index;
  for (const emit::LocationAccount& entry : origin.record->locations) {
    site.locations.push_back({viz::name(entry), viz::printable(shown.original_name(entry.origin)),
                              shown.source(entry.origin).index,
                              entry.role == stack_map::Role::Deopt});
  }
  return site;
}

// ---- One collection ----

constexpr std::size_t most_frames = 8;
constexpr std::size_t most_roots = 12;  // In one frame.
constexpr std::size_t most_copies = 16;
constexpr std::size_t most_garbage = 6;
constexpr std::size_t most_words = 8;  // Of one object.

const char* describe(runtime::Cause cause) {
  switch (cause) {
    case runtime::Cause::HeapFull: return "the heap is full";
    case runtime::Cause::Stress: return "the run is under stress";
    case runtime::Cause::Requested: return "the program called @rw_collect";
    case runtime::Cause::Poll: return "a poll asked for it";
  }
  return "";
}

struct RootKindInfo {
  const char* name = "";
  bool is_in_frame = false;
};

RootKindInfo info(runtime::RootKind kind) {
  switch (kind) {
    case runtime::RootKind::Pair: return {"pair", true};
    case runtime::RootKind::Cell: return {"cell", true};
    case runtime::RootKind::Global: return {"global", false};
    case runtime::RootKind::Payload: return {"payload", false};
  }
  return {};
}

// Raw data has no type. A small number is most likely an integer, and a large one an address.
std::string word_text(std::uint64_t word) {
  const auto number = static_cast<std::int64_t>(word);
  return number == static_cast<std::int32_t>(number) ? std::to_string(number)
                                                     : fmt::format("{:#x}", word);
}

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

// Turns the events of each collection into a viz::Collection.
class CollectionRecorder {
 public:
  void take(const runtime::Allocated& event);
  void take(const runtime::CollectionBegan& event);
  void take(const runtime::RootRead& event);
  void take(const runtime::ObjectCopied& event);
  void take(const runtime::RootRewritten& event);
  void take(const runtime::FieldScanned& event);
  void take(const runtime::CollectionEnded& event);

  // Counts a frame. If there is room for it too, the caller must go on to add it.
  bool admit_frame();
  void add_frame(std::uint32_t site);

  const viz::Collection& collection() const { return collection_; }  // The latest.

 private:
  using StepKind = viz::CollectionStep::Kind;

  using Serials = std::vector<std::pair<runtime::Address, std::uint64_t>>;  // In address order.

  // An object keeps the number of its allocation, its *serial*, however often it moves.
  std::uint64_t serial_of(runtime::Address object) const;
  void add_step(StepKind kind, std::size_t owner, std::size_t part = 0);

  viz::Collection collection_;
  std::uint64_t allocations_ = 0;
  Serials serials_;
  Serials serials_of_copies_;
  std::vector<viz::RecordedObject> newest_;  // Of the old space: where to look for garbage.
  bool is_in_frame_ = false;                 // The last frame added is the one being visited.
  bool is_in_globals_ = false;
  std::size_t rewritten_ = 0;  // Of that frame's roots.
};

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
  collection_ = {event.number, describe(event.cause)};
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
  // The roots that are in no frame come last, and are shown as one more frame.
  if (!info(root.kind).is_in_frame && !std::exchange(is_in_globals_, true)) add_frame(no_index);
  if (!is_in_frame_) return;
  viz::RecordedFrame& frame = collection_.frames.back();
  if (++frame.root_count > most_roots) return;
  add_step(StepKind::Read, collection_.frames.size() - 1, frame.roots.size());
  frame.roots.push_back({info(root.kind).name, root.base_location, root.derived_location, root.lane,
                         root.base_slot, root.derived_slot, root.base, root.derived});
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

// ---- The whole run ----

constexpr system::ChildLimits limits = {.seconds = 5, .output_bytes = 1 << 14};
constexpr std::uint64_t most_collections = 30;
constexpr std::size_t most_last_collections = 4;
constexpr std::size_t most_incidents = 4;  // Of each kind.
constexpr std::size_t most_calls = 16;     // Of one stack.
constexpr std::uint64_t collections_per_count = 256;

// Lives in the child. It sends `most_collections` collections in detail, from the one that
// --collection names. If the runtime stops the run, it also sends the last few before that.
class Recorder {
 public:
  Recorder(const pipeline::Work& work, const Invocation& invocation,
           const system::Descriptor& channel)
      : sites_(work.result), first_(std::max(invocation.collection, 1U)), channel_(channel) {}
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() { send(); }

  void observe(const runtime::Event& event, const pipeline::SourceTerms& terms) {
    terms_ = &terms;
    std::visit([&](const auto& happening) { take(happening); }, event);
  }

  void refuse(std::string_view reason) {
    news_.refusal = viz::printable(reason);
    send();
  }

 private:
  void take(const auto& event) { collections_.take(event); }

  void take(const runtime::FrameVisited& event) {
    if (collections_.admit_frame()) collections_.add_frame(site(event.call));
  }

  void take(const runtime::CollectionEnded& event) {
    collections_.take(event);
    news_.collection_count = event.number;
    if (event.number >= first_ && event.number < first_ + most_collections) {
      news_.collections.push_back(collections_.collection());
    } else {
      if (last_.size() == most_last_collections) last_.pop_front();
      last_.push_back(collections_.collection());
    }
    // Now and then there is only the count to send, in case the time runs out.
    if (!news_.collections.empty() || event.number % collections_per_count == 0) send();
  }

  void take(const runtime::Deoptimized& event) {
    viz::Incident incident{viz::Incident::Kind::Deoptimize, 0, site(event.dropped.call),
                           site(event.resume)};
    for (const std::int64_t value : event.values) incident.values.push_back(word_text(value));
    add(std::move(incident));
  }

  void take(const runtime::Patched& event) {
    add({.kind = viz::Incident::Kind::Patch,
         .site = site(event.sled_end),
         .other = site(event.target),
         .values = {viz::hex(event.before), viz::hex(event.after)}});
  }

  void take(const runtime::Thrown& event) {
    add({.kind = viz::Incident::Kind::Throw,
         .site = site(event.thrower),
         .pointer = event.payload});
  }

  void take(const runtime::Caught& event) {
    add({.kind = viz::Incident::Kind::Catch,
         .site = site(event.catcher),
         .pointer = event.payload});
  }

  void take(const runtime::StaleUse& event) {
    viz::Incident incident{.kind = viz::Incident::Kind::Stale,
                           .pointer = event.pointer,
                           .is_use = !event.registers.empty(),
                           .collection = event.collection,
                           .stack = sites(event.stack),
                           .stack_then = sites(event.stack_then)};
    if (event.root && event.root_frame.record) {
      incident.site = site(event.root_frame);
      incident.location = event.root->base_location;
    } else if (!incident.stack.empty()) {
      incident.site = incident.stack.front();
    }
    add(std::move(incident));
  }

  void take(const runtime::Stopped& /*event*/) {
    news_.collections.assign(last_.begin(), last_.end());
    const viz::Collection& latest = collections_.collection();
    if (latest.number != 0 && !latest.is_finished) {
      news_.collections.push_back(latest);
      news_.collection_count = latest.number;
    }
    send();
  }

  void add(viz::Incident incident) {
    ++news_.incident_count;
    if (++incident_counts_[incident.kind] > most_incidents) return;
    incident.collections_before = collections_.collection().number;
    news_.incidents.push_back(std::move(incident));
    send();
  }

  void send() {
    news_.sites = sites_.take_new_sites();
    channel_.write_all(viz::as_part(news_));
    news_.collections.clear();
    news_.incidents.clear();
  }

  std::vector<std::uint32_t> sites(std::span<const runtime::CodePoint> stack) {
    std::vector<std::uint32_t> indices;
    for (const runtime::CodePoint& point : stack.first(std::min(stack.size(), most_calls))) {
      indices.push_back(site(point));
    }
    return indices;
  }

  std::uint32_t site(const runtime::CodePoint& point) { return sites_.number_of(point, *terms_); }

  SiteRecorder sites_;
  std::uint64_t first_;  // The first collection to record in detail.
  const system::Descriptor& channel_;
  const pipeline::SourceTerms* terms_ = nullptr;
  CollectionRecorder collections_;
  viz::Recording news_;               // What has not been sent yet.
  std::deque<viz::Collection> last_;  // Of those that weren't sent.
  std::map<viz::Incident::Kind, std::size_t> incident_counts_;
};

int run_and_record(const pipeline::Work& work, const Invocation& invocation,
                   const system::Descriptor& channel) {
  // It is static so that the program's `exit` runs its destructor, which sends what is left.
  static Recorder recorder(work, invocation, channel);
  std::vector<std::string> arguments = invocation.program_arguments;
  arguments.insert(arguments.begin(), work.source->path());
  try {
    pipeline::run_program(work, arguments,
                          {.stress = std::max<std::uint64_t>(invocation.stress, 1)},
                          [](const runtime::Event& event, const pipeline::SourceTerms& terms) {
                            recorder.observe(event, terms);
                          });
  } catch (const Error& error) {
    recorder.refuse(error.what());
  }
  return 1;
}

std::string ending_of(const viz::Recording& recording, const system::Outcome& outcome) {
  if (!recording.refusal.empty()) return "The program was not run: " + recording.refusal + ".";
  const std::string collections = counted(recording.collection_count, "collection");
  if (outcome.timed_out) {
    return fmt::format(
        "The run was ended after {} seconds and at least {}. With --gc-stress=N it collects less "
        "often, and so runs faster.",
        limits.seconds, collections);
  }
  return fmt::format("The run ended with status {} after {}.", outcome.status, collections);
}

std::string printable_lines(std::string_view text) {
  const bool is_cut = text.size() == limits.output_bytes;
  std::string lines;
  for (const std::string_view line : split(text, "\n")) lines += viz::printable(line) + '\n';
  return is_cut ? lines + "… The rest is left out. `rootwalk run` prints it all.\n" : lines;
}

}  // namespace

viz::Recording record_run(const pipeline::Work& work, const Invocation& invocation) {
  pipeline::require_runnable_host();
  const system::Progress progress;
  progress.show("running the program");
  const system::ChildOutcome outcome = system::run_in_child(
      [&](const system::Descriptor& channel) { return run_and_record(work, invocation, channel); },
      limits);
  viz::Recording recording = viz::from_parts(outcome.message);
  recording.ending = ending_of(recording, outcome);
  recording.has_failed = outcome.status != 0;
  recording.output = printable_lines(outcome.out);
  recording.errors = printable_lines(outcome.err);
  return recording;
}

}  // namespace rootwalk::driver
