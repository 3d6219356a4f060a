// The log: the runtime's events told in words, for someone watching a collector for the first time.
//
// It calls objects by their numbers (census.h), which they keep when they move.
#include "runtime/report/report.h"

#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "runtime/object.h"
#include "runtime/process.h"
#include "runtime/report/census.h"

namespace rootwalk::runtime {
namespace {

// Flushing keeps the story in step with the program's own output. But a thread that is stopped may
// hold a stream's lock, so this waits for none.
void say(int depth, const std::string& line) {
  int cancel_state = 0;  // A thread must not be cancelled in the middle of a collection.
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  for (std::FILE* stream : {stdout, stderr}) {
    if (ftrylockfile(stream) != 0) continue;
    std::fflush(stream);
    funlockfile(stream);
  }
  const std::string text =
      "[gc] " + std::string(2 * static_cast<std::size_t>(depth), ' ') + line + '\n';
  for (std::string_view rest = text; !rest.empty();) {
    const ssize_t written = write(STDERR_FILENO, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) break;
    if (written > 0) rest.remove_prefix(written);
  }
  pthread_setcancelstate(cancel_state, nullptr);
}

bool is_derived(const Root& root) { return root.base_slot != root.derived_slot; }

const char* in_words(Cause cause) {
  switch (cause) {
    case Cause::HeapFull: return "the heap is full";
    case Cause::Stress: return "stress";
    case Cause::Requested: return "the program called rw_collect";
    case Cause::Poll: return "a poll found the flag set";
    case Cause::OwnCollector: return "the program's own collector asked for its roots";
  }
  return "";
}

const char* heading_for(RootKind kind) {
  if (kind == RootKind::StrayShadow) return "the rest of the shadow stack";
  if (kind == RootKind::ThreadLocal) return "thread-local variables";
  if (kind == RootKind::Remembered) return "the remembered set";
  return kind == RootKind::PinnedField ? "fields of pinned objects" : "globals";
}

std::string in_words(const ThreadStopped& thread) {
  const std::string call = thread.call.address == 0 ? "" : " at " + name_point(thread.call);
  const std::string time =
      formatted("; time to safepoint %.1f us", static_cast<double>(thread.nanoseconds) / 1000);
  switch (thread.place) {
    case StoppedAt::Asking: return "asked" + call;
    case StoppedAt::Poll: return "stopped in a poll" + call + time;
    case StoppedAt::Runtime: return "stopped in a call of the runtime" + call + time;
    case StoppedAt::ForeignCall:
      return "is in foreign code" +
             (thread.callee.address == 0 ? "" : ", " + name_function(thread.callee)) +
             (call.empty() ? "" : ", called" + call) + time;
  }
  return "";
}

std::string in_words(const ObjectPinned& pin) {
  switch (pin.reason) {
    case Pin::Argument:
      return formatted("is pinned: thread %u has handed it to %s, which has not returned",
                       pin.thread, name_function(pin.callee).c_str());
    case Pin::ThreadArgument:
      return formatted("is pinned: thread %u was started with it", pin.thread);
    case Pin::ThreadResult: return formatted("is pinned: thread %u ended with it", pin.thread);
    case Pin::Joined: return formatted("is pinned: thread %u got it from pthread_join", pin.thread);
    case Pin::Neighbour: return "is pinned too, for lying on the same pages as another";
    case Pin::Earlier: return "was pinned earlier, and only a major collection can move it";
  }
  return "";
}

class Log {
 public:
  void operator()(const Event& event) {
    std::visit([this](const auto& happening) { tell(happening); }, event);
  }

 private:
  void tell(const Allocated& event) {
    const Object& object = event.object;
    census_.take(event);
    const std::string thread = has_threads_ ? formatted("thread %u: ", event.thread) : "";
    const std::size_t raw_bytes = (object.words.size() - object.pointer_fields) * word_size;
    say(0, formatted("%s%s allocates %s at %#lx: %s, %s", thread.c_str(),
                     name_function(event.caller).c_str(), object_at(object.address).c_str(),
                     object.address, counted(object.pointer_fields, "pointer field").c_str(),
                     counted(raw_bytes, "raw byte").c_str()));
  }

  void tell(const ThreadStarted& event) {
    has_threads_ = true;
    const bool is_known = event.function.address != 0;
    say(0, formatted("thread %u ", event.thread) +
               (is_known ? "starts in " + name_function(event.function) : "enters compiled code"));
  }

  void tell(const ThreadEnded& event) { say(0, formatted("thread %u ends", event.thread)); }

  void tell(const WorldStopped& event) {
    say(0, "handshake of " + counted(event.threads.size(), "thread"));
    for (const ThreadStopped& thread : event.threads) {
      say(1, formatted("thread %u ", thread.thread) + in_words(thread));
    }
  }

  void tell(const CollectionBegan& event) {
    census_.take(event);
    collection_ = event;
    heading_ = {};
    if (!is_ours()) return say(0, formatted("walk %lu (%s)", event.number, in_words(event.cause)));
    const Census::Tallies& tallies = census_.tallies();
    const char* space = event.extent == Extent::Minor   ? "minor; the nursery"
                        : event.extent == Extent::Major ? "major; the old space"
                                                        : "the heap";
    std::string line =
        formatted("collection %lu (%s): %s has %s", event.number, in_words(event.cause), space,
                  counted(tallies.condemned.objects - tallies.outside.objects, "object").c_str());
    if (event.extent == Extent::Minor) {
      line += formatted(", and the old space has %zu", census_.old().size());
    } else if (tallies.outside.objects > 0) {
      line += formatted(", besides %zu that pinning has left outside it", tallies.outside.objects);
    }
    say(0, line);
  }

  void tell(const ObjectPinned& event) {
    census_.take(event);
    say(1, object_at(event.object.address) + " " + in_words(event));
  }

  void tell(const StackVisited& event) {
    heading_ = {};
    say(1, event.is_suspended ? formatted("a suspended stack, last run by thread %u", event.thread)
                              : formatted("the stack of thread %u", event.thread));
  }

  void tell(const FrameVisited& event) {
    frame_ = event.call;
    say(1, "frame of " + name_collected_call(frame_));
  }

  void tell(const RootRead& event) {
    const Root& root = event.root;
    if (!is_in_a_frame(root.kind)) begin_part(heading_for(root.kind));
    were_inert_.push_back(!event.inert.empty());
    std::string holder = is_field(root) ? census_.name_field(root) : name_base(root, frame_);
    if (is_derived(root)) holder = name_of(root) + " is derived from " + holder;
    if (!event.inert.empty()) {
      return tell_inert(holder + (is_derived(root) ? ": that" : ""), root.base, event.inert);
    }
    if (root.base == 0) {
      return say(2, holder + (is_derived(root) ? ": null, so it is left alone" : " is null"));
    }
    const std::string target =
        (is_ours() ? object_at(root.object()) : formatted("%#lx", root.object())) +
        with_tag(root.base_tag);
    say(2, is_derived(root) ? formatted("%s: %s, offset %ld%s", holder.c_str(), target.c_str(),
                                        root.offset(), with_tag(root.derived_tag).c_str())
                            : holder + (is_ours() ? " points to " : " holds ") + target);
  }

  void tell(const ObjectCopied& event) {
    census_.take(event);
    copies_.push_back(formatted("%s %s: %#lx -> %#lx", is_minor() ? "promote" : "copy",
                                object_at(event.from).c_str(), event.from, event.copy.address));
  }

  void tell(const RootRewritten& event) {
    const Root& root = event.root;
    tell_copies();
    const bool was_inert = were_inert_.front();
    were_inert_.pop_front();
    if (root.base == 0 || was_inert) return;
    if (event.new_base == root.base && !is_ours()) {
      return say(2, formatted("%s stays %#lx", name_of(root).c_str(), root.derived));
    }
    std::string line = formatted("rewrite %s: %#lx -> %#lx", name_of(root).c_str(), root.derived,
                                 event.new_derived);
    if (is_derived(root)) {
      const auto distance = static_cast<std::int64_t>(event.new_derived - event.new_base);
      line += formatted(" (new base %#lx %+ld)", event.new_base, distance);
    }
    say(2, line);
  }

  void tell(const FieldScanned& event) {
    if (event.before == 0) return;
    begin_part("fields of the copies");
    const std::string field =
        formatted("field %zu of %s", event.field, object_at(event.object).c_str());
    if (event.after == event.before) {
      return tell_inert(field, event.before, collection_.describe_inert(event.before));
    }
    say(2, formatted("%s points to %s%s", field.c_str(), reference(event.before).c_str(),
                     copies_.empty() ? ", which is already copied" : ""));
    tell_copies();
    say(2, formatted("rewrite %s: %#lx -> %#lx", field.c_str(), event.before, event.after));
  }

  void tell(const CollectionEnded& event) {
    if (!is_ours()) {
      return say(1, formatted("done: %s, %s", counted(event.frames, "frame").c_str(),
                              counted(event.roots, "root").c_str()));
    }
    const auto& [all, outside, copied, pinned] = census_.tallies();
    const std::string pins =
        pinned.objects == 0 ? ""
                            : formatted(", %zu pinned (%zu bytes)", pinned.objects, pinned.bytes);
    say(1, formatted("done: %s, %s; %s %s (%zu bytes)%s, %zu freed (%zu bytes)",
                     counted(event.frames, "frame").c_str(), counted(event.roots, "root").c_str(),
                     counted(copied.objects, "object").c_str(), is_minor() ? "promoted" : "moved",
                     copied.bytes, pins.c_str(), all.objects - copied.objects - pinned.objects,
                     all.bytes - copied.bytes - pinned.bytes));
    census_.take(event);
  }

  void tell(const Deoptimized& event) {
    const ValueFormat format = value_format();
    std::string values;
    for (const std::int64_t value : event.values) {
      if (!values.empty()) values += ", ";
      const bool is_object = !format.is_number(value) && is_object_at(format.untagged(value));
      values += is_object ? reference(value) : std::to_string(value);
    }
    say(0, formatted("%s deoptimizes: its frame is dropped, and %s(%s) runs in its place",
                     name_point(event.dropped.call).c_str(), name_function(event.resume).c_str(),
                     values.c_str()));
  }

  void tell(const Patched& event) {
    say(0, formatted("the %zu-byte sled that ends at %s now calls %s", event.after.size(),
                     name_point(event.sled_end).c_str(), name_function(event.target).c_str()));
  }

  void tell(const Thrown& event) {
    say(0, name_point(event.thrower) + " throws " + reference(event.payload));
  }

  void tell(const Caught& event) {
    say(0, name_point(event.catcher) + " catches " + reference(event.payload));
  }

  // The report has told these already.
  void tell(const StaleUse& /*event*/) {}
  void tell(const Stopped& /*event*/) {}

  bool is_object_at(Address address) const {
    return address != 0 && census_.find(address).address == address;
  }

  std::string object_at(Address address) const {
    if (address == 0) return "null";
    return is_object_at(address) ? formatted("object #%lu", census_.find(address).number)
                                 : formatted("%#lx", address);
  }

  // The root's derived word, which for most is its only one.
  std::string name_of(const Root& root) const {
    return is_field(root) ? census_.name_field(root) : name_derived(root, frame_);
  }

  // "object #3 with the tag 0x1". Any other word is given as it is.
  std::string reference(Address word) const {
    const ValueFormat format = value_format();
    const Address object = format.untagged(word);
    if (word == 0 || (is_object_at(object) && !format.is_number(word))) {
      return object_at(object) + with_tag(format.tag_of(word));
    }
    return formatted("%#lx", word);
  }

  void tell_inert(const std::string& holder, Address word, std::string_view what) {
    say(2, formatted("%s holds %#lx, which is %s, so it is left alone", holder.c_str(), word,
                     census_.with_number(what, collection_.values.untagged(word)).c_str()));
  }

  bool is_ours() const { return collection_.cause != Cause::OwnCollector; }
  bool is_minor() const { return collection_.extent == Extent::Minor; }

  void begin_part(std::string_view heading) {
    if (std::exchange(heading_, heading) != heading) say(1, std::string(heading));
  }

  // A copy happens before we learn which field asked for it, and reads better after.
  void tell_copies() {
    for (const std::string& line : copies_) say(2, line);
    copies_.clear();
  }

  CollectionBegan collection_;
  std::deque<bool> were_inert_;  // For each root that has been read, and not yet rewritten.
  Census census_;
  bool has_threads_ = false;
  CodePoint frame_;  // The one whose roots are being told.
  std::string_view heading_;
  std::vector<std::string> copies_;  // Lines that wait for tell_copies.
};

}  // namespace

void adopt_options(Options chosen) {
  if (chosen.log) {
    chosen.hooks.sink = [log = Log(), sink = chosen.hooks.sink](const Event& event) mutable {
      log(event);
      if (sink) sink(event);
    };
  }
  the<Options>() = std::move(chosen);
}

}  // namespace rootwalk::runtime
