// The reports on references that aren't what they should be, and above all on stale ones.
//
// A stale pointer is found long after the mistake that made it. Say the program faults at an
// address in the space that collection 2 emptied. No two spaces share addresses, so collection 2 is
// the one that failed to update the pointer. The report then looks for where the pointer was kept
// meanwhile: in memory that is no root, or in one of the calls that were on the stack at the time.
#include "runtime/report/report.h"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "runtime/code/modules.h"
#include "runtime/events.h"
#include "runtime/format/dwarf.h"
#include "runtime/object.h"
#include "runtime/process.h"
#include "runtime/system.h"

namespace rootwalk::runtime {
namespace {

// ---- Which collection left the pointer behind? ----

struct PastCollection {
  std::uint64_t number = 0;  // 0 if it is too long ago.
  Address begin = 0;         // Of the space it emptied.
  Address end = 0;
  std::vector<CodePoint> calls;
};

constexpr std::size_t remembered_under_stress = 1 << 20;
constexpr std::size_t remembered_otherwise = 1 << 14;

// Many collections find the same calls, and share one list of them.
using UseCounts = std::map<Calls, std::size_t>;

struct Entry {
  std::uint64_t number = 0;
  Address begin = 0;
  Address end = 0;
  UseCounts::iterator calls;
};

struct Range {
  Address begin = UINT64_MAX;
  Address end = 0;

  void cover(const Entry& entry) {
    *this = {std::min(begin, entry.begin), std::max(end, entry.end)};
  }
  bool contains(Address address) const { return address >= begin && address <= end; }
};

struct History {
  std::deque<Entry> entries;  // Newest first.
  UseCounts call_lists;
  Range emptied;    // Around all the spaces so far.
  Range forgotten;  // Around those whose entries were dropped.
  std::uint64_t unloads = 0;

  void forget_oldest() {
    const Entry& oldest = entries.back();
    forgotten.cover(oldest);
    if (--oldest.calls->second == 0) call_lists.erase(oldest.calls);
    entries.pop_back();
  }

  // Unloading a library destroys the CodePoints that the lists point to.
  void forget_calls_if_unloaded() {
    const std::uint64_t now = refresh_modules();
    if (std::exchange(unloads, now) == now) return;
    call_lists = {{Calls{}, entries.size()}};
    for (Entry& entry : entries) entry.calls = call_lists.begin();
  }
};

std::vector<CodePoint> points_of(const Calls& calls) {
  std::vector<CodePoint> points;
  points.reserve(calls.size());
  for (const CodePoint* call : calls) points.push_back(*call);
  return points;
}

// The latest collection that emptied a space around this address.
std::optional<PastCollection> collection_that_emptied(Address address) {
  History& history = the<History>();
  if (!history.emptied.contains(address)) return std::nullopt;
  history.forget_calls_if_unloaded();
  for (const Entry& entry : history.entries) {
    if (address >= entry.begin && address <= entry.end) {
      return PastCollection{entry.number, entry.begin, entry.end, points_of(entry.calls->first)};
    }
  }
  if (history.forgotten.contains(address)) {
    return PastCollection{0, history.forgotten.begin, history.forgotten.end};
  }
  return std::nullopt;
}

// ---- Who kept a stale pointer from the collector? ----
//
// The fault shows only where the pointer was used. But the copy that the collector failed to update
// is usually still where it was, so a search for the same bits finds it: in an object's raw data,
// in a global, or in memory from malloc. If it is in none of those, a frame had it.

constexpr std::size_t most_holders = 3;

constinit bool has_own_addresses_in_malloc = false;

bool shares_malloc_with_sink() { return is_watched() && !is_simulated(); }

// The word may have a tag in its low or its high bits, declared or not.
bool is_copy_of(Address pointer, Address word) {
  return (word & address_bits) / word_size == pointer / word_size;
}

bool holds(const StackFrame& frame, Address pointer) {
  const auto is_copy = [&](Address word) { return is_copy_of(pointer, word); };
  return std::ranges::any_of(frame.registers, is_copy) || std::ranges::any_of(frame.words, is_copy);
}

bool is_same_function(const CodePoint& a, const CodePoint& b) {
  return a.function_address == b.function_address;
}

// A line for each of the first few places outside the stack that hold the pointer.
// `heap` is empty during a collection, and otherwise has the old space second.
// The word at `known` is left out.
std::vector<std::string> find_holders_in_memory(Address pointer, std::span<const Space> heap,
                                                Address known) {
  std::vector<std::string> holders;
  const auto search = [&](std::span<const Address> words, const auto& describe) {
    for (const Address& word : words) {
      if (!is_copy_of(pointer, word) || holders.size() == most_holders) continue;
      const Address slot = address_in_program(&word);
      if (slot != known) holders.push_back(describe(slot));
    }
  };

  const ValueFormat values = value_format();
  const auto search_object = [&](Address object, bool is_old) {
    const Object view = view_of(object);
    // If a pointer field had held it then, that was updated, unless it passed for something else,
    // or a minor collection was not told of it.
    for (const Address& field : view.words.first(view.pointer_fields)) {
      const bool is_plain = !values.is_number(field) && values.untagged(field) <= address_bits;
      if (is_plain && !is_old) continue;
      search({&field, 1}, [&](Address slot) {
        if (is_plain) {
          return formatted(
              "field %zu of the old object at %#lx; a store there by code that rootwalk did not "
              "compile, or by `read`, must be followed by rw_remember",
              (slot - object) / word_size, object);
        }
        return formatted("field %zu of the object at %#lx, as %#lx, %s",
                         (slot - object) / word_size, object, field,
                         values.is_number(field) ? "which --numbers takes for a number"
                                                 : "whose high bits are not among --tag-bits");
      });
    }
    search(view.words.subspan(view.pointer_fields), [&](Address slot) {
      return formatted(
          "field %zu of the object at %#lx, which is raw data: rw_alloc was told of %s",
          (slot - object) / word_size, object, counted(view.pointer_fields, "reference").c_str());
    });
  };
  for (const Space& space : heap) {
    for (Address object = first_object(space); looks_like_object(space, object);
         object = next_object(object)) {
      search_object(object, /*is_old=*/&space != &heap.front());
    }
  }
  for (const std::span<const Address> words : words_of_globals()) search(words, name_global);
  // A sink keeps old addresses in memory from malloc too, and would get the blame.
  if (holders.empty() && !shares_malloc_with_sink() && !has_own_addresses_in_malloc) {
    for (const std::span<const Address> words : the_system().words_from_malloc()) {
      search(words, [](Address slot) {
        return formatted("memory from malloc at %#lx, which was not given to rw_add_root", slot);
      });
    }
  }
  return holders;
}

// Of the calls that were on the stack at the collection, those that may have held the pointer.
//
// Suppose that main called f, f called g, and g collected. Now f, a little further on, has called
// h, which faults. Then g has returned and h is new; main has not run since. That leaves f, the
// function that has *resumed*. But main may be calling f in a loop, so it is a suspect if it has
// the pointer. And g, if it had no record, may have returned it or stored it in an object.
std::vector<CodePoint> find_holding_calls(Address pointer, std::span<const CodePoint> calls_then) {
  std::vector<StackFrame> old_frames = take_backtrace();
  std::erase_if(old_frames, [&](const StackFrame& frame) {
    return std::ranges::none_of(
        calls_then, [&](const CodePoint& call) { return is_same_function(call, frame.point); });
  });
  std::size_t resumed = 0;
  for (std::size_t i = 0; i < old_frames.size(); ++i) {
    const CodePoint& now = old_frames[i].point;
    const bool is_same_call =
        now.is_return_address && std::ranges::count(calls_then, now.address, &CodePoint::address);
    if (!is_same_call) resumed = i;
  }

  std::vector<CodePoint> suspects;
  bool has_passed_resumed = false;
  for (const CodePoint& call : calls_then) {
    const auto is_this = [&](const StackFrame& frame) {
      return is_same_function(call, frame.point);
    };
    const auto is_holder = [&](const StackFrame& frame) {
      return is_this(frame) && holds(frame, pointer);
    };
    const bool is_resumed = !old_frames.empty() && is_this(old_frames[resumed]);
    has_passed_resumed |= is_resumed;
    const bool is_suspect = has_passed_resumed
                                ? is_resumed || std::ranges::any_of(old_frames, is_holder)
                                : !call.record;
    if (is_suspect) suspects.push_back(call);
  }
  return suspects;
}

// ---- The reports ----

// Says where the pointer was while the collection ran. `pointer` is the program's own, which may be
// a little below the address that it faulted at.
std::string note_holder(Address pointer, const StaleUse& use, const std::string& collection) {
  std::string places;
  for (const std::string& holder : use.holders) places += formatted("    %s\n", holder.c_str());
  const std::string lead = "note: " + collection + " did not update the pointer";
  if (!places.empty()) return lead + ", which is held in:\n" + places;

  // What the host can prove of the code is better than what the stack suggests.
  std::vector<std::string> losses;
  if (hooks().describe_losses) losses = hooks().describe_losses(use.stack_then);
  for (std::size_t i = 0; i < losses.size(); ++i) {
    if (losses[i].empty()) continue;
    places += formatted("    %s: %s\n", name_point(use.stack_then[i]).c_str(),
                        printable(losses[i]).c_str());
  }
  if (!places.empty())
    return "note: " + collection + " did not update these references:\n" + places;

  const std::vector<CodePoint> calls = find_holding_calls(pointer, use.stack_then);
  if (calls.empty()) return "";
  const char* which = calls.size() == 1 ? "this call" : "one of these calls";
  const bool has_searched = !has_own_addresses_in_malloc && !shares_malloc_with_sink();
  const char* unless = has_searched ? "" : "in memory from malloc (not searched in this run), or ";
  // The collector has met it in a field, which a minor collection may have passed over.
  const bool may_lack_barrier = !use.is_use && !use.root && wants_generations();
  const char* field =
      may_lack_barrier ? "in that field (if a store there had no write barrier), or " : "";
  return lead + formatted(", which was held %s%sacross %s:\n", field, unless, which) +
         list_collected_calls(calls);
}

// `sighting` says how the pointer came to light: "the program used".
[[noreturn]] void stop_on_stale(const std::string& sighting, StaleUse use, Address pointer,
                                const PastCollection& past, std::span<const Space> heap) {
  use.collection = past.number;
  use.stack_then = past.calls;
  const std::string collection =
      past.number == 0 ? "an early collection" : formatted("collection %lu", past.number);
  const std::vector<std::string> holders =
      find_holders_in_memory(pointer, heap, use.root ? use.root->base_slot : 0);
  use.holders = holders;
  std::string holder = note_holder(pointer, use, collection);
  if (value_format().is_number(pointer / word_size * word_size)) {
    holder +=
        "note: by --numbers, an address without its tag is a number, and is not updated; let the "
        "function that allocates return the reference with its tag on\n";
  }

  std::string notes;
  if (!use.registers.empty()) {
    const std::vector<StackFrame> stack = take_backtrace();
    const bool has_name = hooks().describe_address && !stack.empty();
    const std::string value = has_name ? hooks().describe_address(stack.front().point) : "";
    if (!value.empty()) notes += formatted("note: the pointer is %s\n", printable(value).c_str());
    notes += "note: these registers point into the old space:";
    for (const std::uint16_t number : use.registers) notes += ' ' + dwarf::register_name(number);
    notes += '\n';
  }
  stop(StopStatus::StaleOrUnwalkable,
       formatted("stale pointer: %s %#lx, which %s left behind", sighting.c_str(), use.pointer,
                 collection.c_str()),
       notes + holder, &use);
}

// `use.pointer` is the word as it was found, with any tag.
[[noreturn]] void stop_on_bad_value(const std::string& holder, StaleUse use, const Space& from) {
  const ValueFormat values = value_format();
  const Address tag = values.tag_of(use.pointer);
  use.pointer -= tag;
  const bool in_heap = lies_in(from, use.pointer);
  if (const auto past = in_heap ? std::nullopt : collection_that_emptied(use.pointer)) {
    stop_on_stale(holder + " holds" + (tag ? "," + with_tag(tag) + "," : ""), use, use.pointer,
                  *past, /*heap=*/{});
  }
  const bool is_free = use.pointer > from.top && use.pointer <= from.end;
  const bool may_be_tagged = in_heap && use.pointer % word_size != 0;
  stop(StopStatus::BadReference,
       formatted("bad reference: %s holds %#lx%s, which is neither null nor the base of an object; "
                 "it points %s",
                 holder.c_str(), use.pointer, with_tag(tag).c_str(),
                 in_heap   ? "into the middle of one"
                 : is_free ? "past the last one"
                           : "outside the heap"),
       may_be_tagged ? "note: if its low bits are a tag, or mark a number, say so with --tag-bits "
                       "or --numbers\n"
                     : "");
}

}  // namespace

void remember_collection(std::uint64_t number, const Space& emptied, const Calls& calls) {
  History& history = the<History>();
  history.forget_calls_if_unloaded();
  const auto list = history.call_lists.try_emplace(calls, 0).first;
  ++list->second;
  history.entries.push_front({number, emptied.begin, emptied.end, list});
  history.emptied.cover(history.entries.front());
  const std::size_t most = options().stress ? remembered_under_stress : remembered_otherwise;
  if (history.entries.size() > most) history.forget_oldest();
}

// A simulated program's malloc is not ours.
void note_addresses_in_malloc() { has_own_addresses_in_malloc = !is_simulated(); }

bool is_stale(Address address) { return collection_that_emptied(address).has_value(); }

void stop_if_stale_access(Address address, std::span<const Address> registers,
                          std::span<const Space> heap) {
  const std::optional<PastCollection> past = collection_that_emptied(address);
  if (!past) return;

  // The address is a register plus an offset, which is seldom negative.
  Address pointer = 0;
  std::vector<std::uint16_t> in_old_space;
  for (std::size_t number = 0; number < registers.size(); ++number) {
    const Address value = registers[number] & address_bits;
    if (value < past->begin || value > past->end) continue;
    in_old_space.push_back(number);
    if (value / word_size <= address / word_size) pointer = std::max(pointer, value);
  }
  // With no old address in a register, it was a wild index that happened to reach the old space.
  // The C library's copying loops are no evidence: they may keep only a distance to their source.
  if (in_old_space.empty()) {
    const std::vector<StackFrame> stack = take_backtrace();
    if (!stack.empty() && !stack.front().point.is_return_address) return;
  }
  stop_on_stale("the program used", {.pointer = address, .registers = in_old_space, .is_use = true},
                pointer != 0 ? pointer : address, *past, heap);
}

void stop_on_bad_root(const Root& root, const CodePoint& frame, const Space& from) {
  std::string holder = name_base(root, frame);
  if (is_in_a_frame(root.kind)) holder += formatted(", a root of %s,", name_point(frame).c_str());
  stop_on_bad_value(holder, {.pointer = root.base, .root = &root, .root_frame = frame}, from);
}

void stop_on_bad_field(Address value, Address object, std::size_t field, const Space& from) {
  stop_on_bad_value(formatted("field %zu of the object now at %#lx", field, object), {value}, from);
}

void stop_on_damaged_header(Address object) {
  stop(StopStatus::BadReference,
       formatted("the header of the object at %#lx was overwritten; the program probably stored "
                 "past the end of the object before it",
                 object));
}

void stop_on_overrun(const Object& object) {
  const std::size_t raw_bytes = (object.words.size() - object.pointer_fields) * word_size;
  stop(StopStatus::BadReference,
       formatted("the word after the object at %#lx was overwritten; the program probably stored "
                 "past its end, as it has room for only %s and %s",
                 object.address, counted(object.pointer_fields, "reference").c_str(),
                 counted(raw_bytes, "raw byte").c_str()));
}

void stop_on_overrun_of_last(const Space& space) {
  if (header_of(space.top + word_size).is_plausible()) {
    stop(StopStatus::BadReference,
         "the heap's free space has a header in it; either a signal handler allocated while the "
         "code that it interrupted was doing so, or the program stored past an object's end");
  }
  const std::vector<Object> objects = objects_in(space);
  if (objects.empty()) stop_on_damaged_header(first_object(space));
  stop_on_overrun(objects.back());
}

void stop_on_bad_move(Address value, const CodePoint& frame) {
  const std::string roots = frame.record ? name_point(frame) : "the globals";
  stop(StopStatus::BadReference,
       formatted(
           "bad reference: the root updater asked to move %#lx, which is no base among the roots "
           "of %s",
           value, roots.c_str()));
}

}  // namespace rootwalk::runtime
