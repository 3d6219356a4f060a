#include "driver/run/recorder.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "driver/run/collection_recorder.h"
#include "driver/run/in_process.h"
#include "driver/run/site_recorder.h"
#include "driver/system/child.h"
#include "driver/system/progress.h"
#include "ir/prose.h"
#include "viz/text/hex.h"
#include "viz/text/printable.h"

namespace rootwalk::driver {
namespace {

constexpr ChildLimits limits = {.seconds = 5, .output_bytes = 1 << 14};
constexpr std::uint64_t most_collections = 30;
constexpr std::size_t most_last_collections = 4;
constexpr std::size_t most_incidents = 4;  // Of each kind.
constexpr std::size_t most_calls = 16;     // Of one stack.
constexpr std::uint64_t collections_per_count = 256;

// Lives in the child, and sends the parent what is new at each turn of events.
class Recorder {
 public:
  Recorder(const pipeline::Work& work, const RecordingPlan& plan, const Descriptor& channel)
      : sites_(work.result), first_(plan.first_collection), channel_(channel) {}
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() { send(); }

  void observe(const runtime::Event& event, const SourceTerms& terms) {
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
  const Descriptor& channel_;
  const SourceTerms* terms_ = nullptr;
  CollectionRecorder collections_;
  viz::Recording news_;               // What has not been sent yet.
  std::deque<viz::Collection> last_;  // Of those that weren't sent.
  std::map<viz::Incident::Kind, std::size_t> incident_counts_;
};

int run_and_record(const pipeline::Work& work, const RecordingPlan& plan,
                   const Descriptor& channel) {
  static Recorder recorder(work, plan, channel);  // Static, so as to hear of the program's `exit`.
  std::vector<std::string> arguments = plan.arguments;
  arguments.insert(arguments.begin(), work.source->path());
  try {
    run_program(work, arguments, {.stress = plan.stress},
                [](const runtime::Event& event, const SourceTerms& terms) {
                  recorder.observe(event, terms);
                });
  } catch (const Error& error) {
    recorder.refuse(error.what());
  }
  return 1;
}

std::string ending_of(const viz::Recording& recording, const Outcome& outcome) {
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

viz::Recording record_run(const pipeline::Work& work, const RecordingPlan& plan) {
  require_runnable_host();
  const Progress progress;
  progress.show("running the program");
  const ChildOutcome outcome = run_in_child(
      [&](const Descriptor& channel) { return run_and_record(work, plan, channel); }, limits);
  viz::Recording recording = viz::from_parts(outcome.message);
  recording.ending = ending_of(recording, outcome);
  recording.has_failed = outcome.status != 0;
  recording.output = printable_lines(outcome.out);
  recording.errors = printable_lines(outcome.err);
  return recording;
}

}  // namespace rootwalk::driver
