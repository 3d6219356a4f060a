// The runtime tells of each allocation, root and copy as an event. A run has millions of those, so
// the recorder keeps as much as can be drawn: some 30 collections, and of each, the first few
// frames, roots and objects.
//
// The run is made in a child process with a time limit, and the child sends what it has recorded as
// it goes. So whatever the program does there is a recording, which also says how the run ended.
#include "driver/recorder.h"

#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "ir/prose.h"
#include "system/process.h"
#include "target/x64/simulator/processor.h"
#include "viz/run/collections.h"
#include "viz/run/passages.h"
#include "viz/text.h"

namespace rootwalk::driver {
namespace {

constexpr system::ChildLimits limits = {.seconds = 5, .output_bytes = 1 << 14};
constexpr std::uint64_t most_collections = 30;
constexpr std::size_t most_last_collections = 4;
constexpr std::size_t most_incidents = 4;  // Of each kind.
constexpr std::uint64_t collections_per_count = 256;

// What a collection shows of threads and generations.
std::set<std::string> features_of(const viz::Collection& collection) {
  std::set<std::string> features;
  for (const viz::RecordedThread& thread : collection.threads) {
    features.insert(thread.place == viz::RecordedThread::Place::Foreign ? "foreign call"
                    : thread.place == viz::RecordedThread::Place::Poll  ? "poll"
                                                                        : "handshake");
  }
  if (collection.pinned_count > 0) features.insert("pin");
  if (std::ranges::any_of(collection.stacks, &viz::RecordedStack::is_suspended)) {
    features.insert("suspended");
  }
  for (const viz::RecordedFrame& frame : collection.frames) {
    if (frame.group == viz::RecordedFrame::Group::Remembered) features.insert("remembered");
  }
  return features;
}

// Lives in the child. It sends `most_collections` collections in detail, from the one that
// --collection names. Those may all be over before a thread starts, so it also sends any later one
// that is the first to have some feature. If the runtime stops the run, it sends the last few too.
// In the simulator it also watches the instructions, for as long as those first collections last.
class Recorder {
 public:
  Recorder(const pipeline::Work& work, const Invocation& invocation,
           const system::Descriptor& channel)
      : sites_(work.result),
        first_(std::max(invocation.collection, 1U)),
        channel_(channel),
        passages_(work.result, sites_, collections_.census()) {}
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  // Other threads may go on collecting until the process is gone.
  void note_exit() {
    if (getpid() != process_) return;
    const std::scoped_lock lock(mutex_);
    is_exiting_ = true;
    stop_watching();
    send();
  }

  void observe(const runtime::Event& event, const pipeline::SourceTerms& terms) {
    const std::scoped_lock lock(mutex_);
    sites_.use(terms);
    std::visit([&](const auto& happening) { take(happening); }, event);
    if (!processor_) return;
    const auto* const began = std::get_if<runtime::CollectionBegan>(&event);
    const auto* const ended = std::get_if<runtime::CollectionEnded>(&event);
    if (began && began->number == first_ + most_collections) stop_watching();
    if (ended && ended->number + 1 == first_) start_watching();
    if (is_watching_) return passages_.take(event);
    processor_->observer = nullptr;
  }

  void watch(simulator::Processor& processor, const pipeline::SourceTerms& terms) {
    sites_.use(terms);
    processor_ = &processor;
    if (first_ == 1) start_watching();
  }

  void refuse(std::string_view reason) {
    news_.refusal = viz::printable(reason);
    send();
  }

 private:
  using Kind = viz::Incident::Kind;

  void start_watching() {
    const viz::MachineView view = {
        [&processor = *processor_](machine::Register reg) { return processor[reg]; },
        [&memory = processor_->memory()](viz::Address address) -> std::uint64_t {
          const simulator::Region* const region = memory.find(address);
          return region && region->holds(address, 8) && region->rights != simulator::Rights::None
                     ? memory.read<std::uint64_t>(address)
                     : 0;
        }};
    is_watching_ = true;
    processor_->observer = [this, view](viz::Address instruction) {
      if (passages_.has_enough()) stop_watching();
      if (!is_watching_) return;
      passages_.step(instruction, view);
      if (passages_.has_news()) send();
    };
  }

  // The processor's observer may be running, so it is taken away only at the next event.
  void stop_watching(bool is_stopped = false) {
    if (!std::exchange(is_watching_, false)) return;
    passages_.finish(is_stopped);
    send();
  }

  void take(const auto& event) { collections_.take(event); }

  void take(const runtime::CollectionEnded& event) {
    collections_.take(event);
    news_.collection_count = event.number;
    const std::size_t known = features_.size();
    if (event.number >= first_) features_.merge(features_of(collections_.collection()));
    if (event.number >= first_ &&
        (event.number < first_ + most_collections || features_.size() > known)) {
      news_.collections.push_back(collections_.collection());
    } else {
      if (last_.size() == most_last_collections) last_.pop_front();
      last_.push_back(collections_.collection());
    }
    // Now and then there is only the count to send, in case the time runs out.
    if (!news_.collections.empty() || event.number % collections_per_count == 0 || is_exiting_)
      send();
  }

  void take(const runtime::Deoptimized& event) {
    viz::Incident incident{Kind::Deoptimize, site(event.dropped.call), site(event.resume)};
    for (const std::int64_t value : event.values) incident.values.push_back(viz::word_text(value));
    add(std::move(incident));
  }

  void take(const runtime::Patched& event) {
    add({.kind = Kind::Patch,
         .site = site(event.sled_end),
         .other = site(event.target),
         .values = {viz::hex(event.before), viz::hex(event.after)},
         .is_repeated = !patched_.insert(event.sled_end.address).second});
  }

  void take(const runtime::Thrown& event) {
    add({.kind = Kind::Throw,
         .site = site(event.thrower),
         .values = {fmt::format("{:#x}", event.payload)},
         .pointer = event.payload,
         .stack = sites(event.stack)});
  }

  void take(const runtime::Caught& event) {
    add({.kind = Kind::Catch,
         .site = site(event.catcher),
         .values = {fmt::format("{:#x}", event.payload)},
         .pointer = event.payload});
  }

  void take(const runtime::StaleUse& event) {
    viz::Incident incident{.kind = Kind::Stale,
                           .pointer = event.pointer,
                           .is_use = event.is_use,
                           .collection = event.collection,
                           .leftovers = collections_.leftovers_of(event)};
    for (const std::string& holder : event.holders)
      incident.values.push_back(viz::printable(holder));
    if (!event.stack.empty()) incident.site = site(event.stack.front());
    if (event.root) {
      if (event.root_frame.record) incident.site = site(event.root_frame);
      incident.name = sites_.word_of(*event.root, event.root_frame, /*is_base=*/true).name;
    } else if (event.is_use && !event.stack.empty()) {
      incident.name = viz::printable(sites_.terms().describe_address(event.stack.front()));
    }
    add(std::move(incident));
  }

  void take(const runtime::Stopped& event) {
    stop_watching(/*is_stopped=*/true);
    if (!incident_counts_.contains(Kind::Stale)) {
      const std::string_view headline = event.report.substr(0, event.report.find('\n'));
      add({.kind = Kind::Stopped,
           .site = event.stack.empty() ? no_index : site(event.stack.front()),
           .values = {viz::printable(headline)},
           .is_uncaught = event.status == runtime::StopStatus::UncaughtThrow});
    }
    news_.collections.assign(last_.begin(), last_.end());
    const viz::Collection& latest = collections_.collection();
    if (latest.number != 0 && !latest.is_finished) {
      collections_.finish();
      news_.collections.push_back(latest);
      news_.collection_count = latest.number;
    }
    send();
  }

  void add(viz::Incident incident) {
    incident.number = ++news_.incident_count;
    if (++incident_counts_[incident.kind] > most_incidents) return;
    incident.collections_before = collections_.collection().number;
    news_.incidents.push_back(std::move(incident));
    send();
  }

  void send() {
    int cancel_state = 0;  // A thread that was cancelled in `write` would leave half a part.
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    news_.passages = passages_.take_news();
    news_.sites = sites_.take_new_sites();
    // The program may have forked, and the parts of two processes would not fit together.
    if (getpid() == process_) channel_.write_all(viz::as_json(news_) + '\n');
    pthread_setcancelstate(cancel_state, nullptr);
    news_.collections.clear();
    news_.incidents.clear();
  }

  std::vector<std::uint32_t> sites(std::span<const runtime::CodePoint> stack) {
    std::vector<std::uint32_t> indices;
    for (const runtime::CodePoint& point : stack) indices.push_back(site(point));
    return indices;
  }

  std::uint32_t site(const runtime::CodePoint& point) { return sites_.number_of(point); }

  viz::SiteRecorder sites_;
  std::uint64_t first_;  // The first collection to record in detail.
  const system::Descriptor& channel_;
  viz::CollectionRecorder collections_{sites_};
  viz::PassageRecorder passages_;
  simulator::Processor* processor_ = nullptr;  // Null in a native run.
  bool is_watching_ = false;
  viz::Recording news_;               // What has not been sent yet.
  std::deque<viz::Collection> last_;  // Of those that weren't sent.
  std::map<Kind, std::size_t> incident_counts_;
  std::set<runtime::Address> patched_;
  std::set<std::string> features_;  // Of the collections that were sent.
  // Events come one at a time, but `exit` doesn't wait its turn. A fault may interrupt an event.
  std::recursive_mutex mutex_;
  bool is_exiting_ = false;
  pid_t process_ = getpid();
};

int run_and_record(const pipeline::Work& work, const Invocation& invocation, const Start& start,
                   const system::Descriptor& channel) {
  // It is never destroyed, since `exit` stops no other thread.
  static Recorder& recorder = *new Recorder(work, invocation, channel);
  std::atexit([] { recorder.note_exit(); });
  const runtime::Options options{.stress = std::max<std::uint64_t>(invocation.stress, 1),
                                 .strict = invocation.is_strict || invocation.is_sabotaged};
  const auto observe = [](const runtime::Event& event, const pipeline::SourceTerms& terms) {
    recorder.observe(event, terms);
  };
  const auto watch = [](simulator::Processor& processor, const pipeline::SourceTerms& terms) {
    recorder.watch(processor, terms);
  };
  try {
    start(options, observe, watch);
  } catch (const Error& error) {
    recorder.refuse(error.what());
  }
  return 1;
}

std::string ending_of(const viz::Recording& recording, const system::Outcome& outcome) {
  if (!recording.refusal.empty()) return "The program was not run: " + recording.refusal + ".";
  const bool are_walks = std::ranges::any_of(recording.collections, &viz::Collection::is_foreign);
  const std::string collections =
      counted(recording.collection_count, are_walks ? "root walk" : "collection");
  if (outcome.timed_out) {
    return fmt::format(
        "The run was ended after {} seconds and at least {}. With --gc-stress=N it collects less "
        "often, and so runs faster.",
        limits.seconds, collections);
  }
  return fmt::format("The run ended with status {} after {}.", outcome.status, collections);
}

std::string printable_lines(std::string_view text) {
  std::string lines;
  for (const std::string_view line : split(text, "\n")) lines += viz::printable(line) + '\n';
  return lines;
}

}  // namespace

viz::Recording refused_run(std::string_view reason) {
  viz::Recording recording;
  recording.refusal = viz::printable(reason);
  recording.ending = ending_of(recording, {});
  recording.has_failed = true;
  return recording;
}

viz::Recording record_run(const pipeline::Work& work, const Invocation& invocation,
                          const Start& start) {
  const system::Progress progress;
  progress.show("running the program");
  const system::ChildOutcome outcome = system::run_in_child(
      [&](const system::Descriptor& channel) {
        return run_and_record(work, invocation, start, channel);
      },
      limits);
  viz::Recording recording = viz::from_parts(outcome.message);
  viz::explain_incidents(work.result, recording);
  recording.ending = ending_of(recording, outcome);
  recording.has_failed = outcome.status != 0;
  const bool has_finding = !recording.incidents.empty() &&
                           recording.incidents.back().kind == viz::Incident::Kind::Finding;
  if (has_finding && !std::exchange(recording.has_failed, true)) {
    recording.ending += " But the root checker finds a fault, so its result may be wrong.";
  }
  recording.is_output_cut = std::max(outcome.out.size(), outcome.err.size()) == limits.output_bytes;
  recording.output = printable_lines(outcome.out);
  recording.errors = printable_lines(outcome.err);
  return recording;
}

}  // namespace rootwalk::driver
