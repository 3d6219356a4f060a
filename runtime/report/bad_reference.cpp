#include "runtime/report/bad_reference.h"

#include <optional>
#include <string>
#include <vector>

#include "runtime/format/dwarf_registers.h"
#include "runtime/object.h"
#include "runtime/process.h"
#include "runtime/report/backtrace.h"
#include "runtime/report/history.h"
#include "runtime/report/holder.h"
#include "runtime/report/names.h"
#include "runtime/report/stop.h"
#include "runtime/text.h"

namespace rootwalk::runtime {
namespace {

// Says where the pointer was while the collection ran. `pointer` is the program's own, which may be
// a little below the address that it faulted at.
std::string note_holder(Address pointer, const StaleUse& use, const Space& heap,
                        const std::string& collection) {
  std::string places;
  const Address known = use.root ? use.root->base_slot : 0;
  for (const std::string& holder : find_holders_in_memory(pointer, heap, known)) {
    places += formatted("    %s\n", holder.c_str());
  }
  const std::string lead = "note: " + collection + " did not update the pointer";
  if (!places.empty()) return lead + ", which is held in:\n" + places;

  const std::vector<CodePoint> calls = find_holding_calls(pointer, use.stack_then);
  if (calls.empty()) return "";
  const char* which = calls.size() == 1 ? "this call" : "one of these calls";
  return lead + formatted(", which was held across %s:\n", which) + list_collected_calls(calls);
}

// `sighting` says how the pointer came to light: "the program used".
[[noreturn]] void stop_on_stale(const std::string& sighting, StaleUse use, Address pointer,
                                const PastCollection& past, const Space& heap) {
  use.collection = past.number;
  use.stack_then = past.calls;
  const std::string collection =
      past.number == 0 ? "an early collection" : formatted("collection %lu", past.number);
  const std::string holder = note_holder(pointer, use, heap, collection);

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

[[noreturn]] void stop_on_bad_value(const std::string& holder, const StaleUse& use,
                                    const Space& from) {
  const bool in_heap = lies_in(from, use.pointer);
  if (const auto past = in_heap ? std::nullopt : collection_that_emptied(use.pointer)) {
    stop_on_stale(holder + " holds", use, use.pointer, *past, /*heap=*/{});
  }
  stop(StopStatus::BadReference,
       formatted(
           "bad reference: %s holds %#lx, which is neither null nor the base of an object; it "
           "points %s",
           holder.c_str(), use.pointer, in_heap ? "into the middle of one" : "outside the heap"));
}

}  // namespace

void stop_if_stale_access(Address address, std::span<const Address> registers, const Space& heap) {
  const std::optional<PastCollection> past = collection_that_emptied(address);
  if (!past) return;

  // The address is a register plus an offset, which is seldom negative.
  Address pointer = 0;
  std::vector<std::uint16_t> in_old_space;
  for (std::size_t number = 0; number < registers.size(); ++number) {
    const Address value = registers[number];
    if (value < past->begin || value > past->end) continue;
    in_old_space.push_back(number);
    if (value / word_size <= address / word_size) pointer = std::max(pointer, value);
  }
  stop_on_stale("the program used", {.pointer = address, .registers = in_old_space},
                pointer != 0 ? pointer : address, *past, heap);
}

void stop_on_bad_root(const Root& root, const CodePoint& frame, const Space& from) {
  std::string holder = name_base(root, frame);
  if (frame.record) holder += formatted(", a root of %s,", name_point(frame).c_str());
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
