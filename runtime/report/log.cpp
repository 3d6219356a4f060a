// The log: the runtime's events told in words, for someone watching a collector for the first time.
//
// Addresses are long and change at every collection, so objects are also numbered in the order of
// their allocation, and keep their number when they move.
#include "runtime/report/report.h"

#include <cstdio>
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
    old_numbers_ = std::exchange(numbers_, {});
    heading_ = {};
    say(0, formatted("collection %lu (%s): the heap has %s", event.number, in_words(event.cause),
                     counted(old_numbers_.size(), "object").c_str()));
  }

  void tell(const FrameVisited& event) {
    frame_ = event.call;
    say(1, "frame of " + name_collected_call(frame_));
  }

  void tell(const RootRead& event) {
    const Root& root = event.root;
    if (root.kind == RootKind::Global || root.kind == RootKind::Payload) begin_part("globals");
    const std::string base = name_base(root, frame_);
    if (is_derived(root)) {
      say(2,
          formatted("%s is derived from %s: %s", name_derived(root, frame_).c_str(), base.c_str(),
                    root.base == 0 ? "null, so it is left alone" : target_of(root).c_str()));
    } else {
      say(2, formatted("%s %s %s", base.c_str(), root.base == 0 ? "is" : "points to",
                       object_at(root.base).c_str()));
    }
  }

  void tell(const ObjectCopied& event) {
    numbers_[event.copy.address] = old_numbers_[event.from];
    copies_.push_back(formatted("copy %s: %#lx -> %#lx", object_at(event.from).c_str(), event.from,
                                event.copy.address));
  }

  void tell(const RootRewritten& event) {
    const Root& root = event.root;
    tell_copies();
    if (root.base == 0) return;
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
    say(2, formatted("%s points to %s%s", field.c_str(), object_at(event.before).c_str(),
                     copies_.empty() ? ", which is already copied" : ""));
    tell_copies();
    say(2, formatted("rewrite %s: %#lx -> %#lx", field.c_str(), event.before, event.after));
  }

  void tell(const CollectionEnded& event) {
    const std::size_t live = event.to.top - event.to.begin;
    say(1,
        formatted("done: %s, %s; %s moved (%zu bytes), %zu freed (%zu bytes)",
                  counted(event.frames, "frame").c_str(), counted(event.roots, "root").c_str(),
                  counted(numbers_.size(), "object").c_str(), live,
                  old_numbers_.size() - numbers_.size(), event.from.top - event.from.begin - live));
    old_numbers_.clear();
  }

  void tell(const Deoptimized& event) {
    std::string values;
    for (const std::int64_t value : event.values) {
      if (!values.empty()) values += ", ";
      values += numbers_.contains(value) ? object_at(value) : std::to_string(value);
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
    say(0, name_point(event.thrower) + " throws " + object_at(event.payload));
  }

  void tell(const Caught& event) {
    say(0, name_point(event.catcher) + " catches " + object_at(event.payload));
  }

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

  std::string target_of(const Root& root) const {
    return formatted("%s, offset %ld", object_at(root.base).c_str(),
                     static_cast<long>(root.derived - root.base));
  }

  void begin_part(std::string_view heading) {
    if (std::exchange(heading_, heading) != heading) say(1, std::string(heading));
  }

  // A copy happens before we learn which field asked for it, and reads better after.
  void tell_copies() {
    for (const std::string& line : copies_) say(2, line);
    copies_.clear();
  }

  using Numbers = std::unordered_map<Address, std::uint64_t>;

  std::uint64_t allocations_ = 0;
  Numbers numbers_;      // Each object's, by its address.
  Numbers old_numbers_;  // During a collection, by address in the old space.
  CodePoint frame_;      // The one whose roots are being told.
  std::string_view heading_;
  std::vector<std::string> copies_;  // Lines that wait for tell_copies.
};

}  // namespace

EventSink make_log() { return Log(); }

}  // namespace rootwalk::runtime
