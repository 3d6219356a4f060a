// The log: the runtime's events told in words, for someone watching a collector for the first time.
//
// Addresses are long and change at every collection, so objects are also numbered in the order of
// their allocation, and keep their number when they move.
#include "runtime/report/report.h"

#include <cstdio>
#include <deque>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "runtime/object.h"
#include "runtime/process.h"

namespace rootwalk::runtime {
namespace {

void say(int depth, const std::string& line) {
  std::fflush(stdout);  // Keeps the story in step with the program's own output.
  std::fprintf(stderr, "[gc] %*s%s\n", 2 * depth, "", line.c_str());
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

class Log {
 public:
  void operator()(const Event& event) {
    std::visit([this](const auto& happening) { tell(happening); }, event);
  }

 private:
  void tell(const Allocated& event) {
    const Object& object = event.object;
    numbers_[object.address] = ++allocations_;
    const std::size_t raw_bytes = (object.words.size() - object.pointer_fields) * word_size;
    say(0, formatted("%s allocates object #%lu at %#lx: %s, %s",
                     name_function(event.caller).c_str(), allocations_, object.address,
                     counted(object.pointer_fields, "pointer field").c_str(),
                     counted(raw_bytes, "raw byte").c_str()));
  }

  void tell(const CollectionBegan& event) {
    collection_ = event;
    heading_ = {};
    if (!is_ours()) return say(0, formatted("walk %lu (%s)", event.number, in_words(event.cause)));
    old_numbers_ = std::exchange(numbers_, {});
    say(0, formatted("collection %lu (%s): the heap has %s", event.number, in_words(event.cause),
                     counted(old_numbers_.size(), "object").c_str()));
  }

  void tell(const FrameVisited& event) {
    frame_ = event.call;
    say(1, "frame of " + name_collected_call(frame_));
  }

  void tell(const RootRead& event) {
    const Root& root = event.root;
    if (!is_in_a_frame(root.kind)) {
      begin_part(root.kind == RootKind::StrayShadow ? "the rest of the shadow stack" : "globals");
    }
    were_inert_.push_back(!event.inert.empty());
    std::string holder = name_base(root, frame_);
    if (is_derived(root)) holder = name_derived(root, frame_) + " is derived from " + holder;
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
    numbers_[event.copy.address] = old_numbers_[event.from];
    copies_.push_back(formatted("copy %s: %#lx -> %#lx", object_at(event.from).c_str(), event.from,
                                event.copy.address));
  }

  void tell(const RootRewritten& event) {
    const Root& root = event.root;
    tell_copies();
    const bool was_inert = were_inert_.front();
    were_inert_.pop_front();
    if (root.base == 0 || was_inert) return;
    if (event.new_base == root.base && !is_ours()) {
      return say(2, formatted("%s stays %#lx", name_derived(root, frame_).c_str(), root.derived));
    }
    std::string line = formatted("rewrite %s: %#lx -> %#lx", name_derived(root, frame_).c_str(),
                                 root.derived, event.new_derived);
    if (is_derived(root)) {
      const auto distance = static_cast<long>(event.new_derived - event.new_base);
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
    const std::size_t live = event.to.top - event.to.begin;
    say(1,
        formatted("done: %s, %s; %s moved (%zu bytes), %zu freed (%zu bytes)",
                  counted(event.frames, "frame").c_str(), counted(event.roots, "root").c_str(),
                  counted(numbers_.size(), "object").c_str(), live,
                  old_numbers_.size() - numbers_.size(), event.from.top - event.from.begin - live));
    old_numbers_.clear();
  }

  void tell(const Deoptimized& event) {
    const ValueFormat format = value_format();
    std::string values;
    for (const std::int64_t value : event.values) {
      if (!values.empty()) values += ", ";
      const bool is_object = !format.is_number(value) && numbers_.contains(format.untagged(value));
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

  void tell(const ThreadStarted& /*event*/) {}
  void tell(const ThreadEnded& /*event*/) {}
  void tell(const WorldStopped& /*event*/) {}
  void tell(const ObjectPinned& /*event*/) {}
  void tell(const StackVisited& /*event*/) {}

  // The report has told these already.
  void tell(const StaleUse& /*event*/) {}
  void tell(const Stopped& /*event*/) {}

  std::string object_at(Address address) const {
    if (address == 0) return "null";
    for (const Numbers* numbers : {&numbers_, &old_numbers_}) {
      const auto found = numbers->find(address);
      if (found != numbers->end()) return formatted("object #%lu", found->second);
    }
    return formatted("%#lx", address);
  }

  // "object #3 with the tag 0x1". Any other word is given as it is.
  std::string reference(Address word) const {
    const ValueFormat format = value_format();
    const Address object = format.untagged(word);
    const bool is_known = numbers_.contains(object) || old_numbers_.contains(object);
    if (word == 0 || (is_known && !format.is_number(word))) {
      return object_at(object) + with_tag(format.tag_of(word));
    }
    return formatted("%#lx", word);
  }

  void tell_inert(const std::string& holder, Address word, std::string_view what) {
    say(2, formatted("%s holds %#lx, which is %s, so it is left alone", holder.c_str(), word,
                     std::string(what).c_str()));
  }

  bool is_ours() const { return collection_.cause != Cause::OwnCollector; }

  void begin_part(std::string_view heading) {
    if (std::exchange(heading_, heading) != heading) say(1, std::string(heading));
  }

  // A copy happens before we learn which field asked for it, and reads better after.
  void tell_copies() {
    for (const std::string& line : copies_) say(2, line);
    copies_.clear();
  }

  using Numbers = std::unordered_map<Address, std::uint64_t>;

  CollectionBegan collection_;
  std::deque<bool> were_inert_;  // For each root that has been read, and not yet rewritten.
  std::uint64_t allocations_ = 0;
  Numbers numbers_;      // Each object's, by its address.
  Numbers old_numbers_;  // During a collection, by address in the old space.
  CodePoint frame_;      // The one whose roots are being told.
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
