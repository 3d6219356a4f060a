#include "runtime/report/bad_reference.h"

#include <optional>
#include <string>
#include <vector>

#include "runtime/format/dwarf_registers.h"
#include "runtime/process.h"
#include "runtime/report/history.h"
#include "runtime/report/names.h"
#include "runtime/report/stop.h"
#include "runtime/text.h"

namespace rootwalk::runtime {
namespace {

// `sighting` says how the pointer came to light: "the program used".
void stop_if_stale(const std::string& sighting, StaleUse use) {
  const std::optional<PastCollection> past = collection_that_emptied(use.pointer);
  if (!past) return;
  use.collection = past->number;
  use.stack_then = past->calls;

  const std::string collection =
      past->number == 0 ? "an early collection" : formatted("collection %lu", past->number);
  std::string notes;
  if (!use.registers.empty()) {
    notes = "note: these registers point into the old space:";
    for (const std::uint16_t number : use.registers) notes += ' ' + dwarf::register_name(number);
    notes += '\n';
  }
  if (!past->calls.empty()) {
    notes += formatted(
        "note: the pointer was not updated by %s, when these calls were on the stack:\n%s",
        collection.c_str(), list_collected_calls(past->calls).c_str());
  }
  stop(StopStatus::StaleOrUnwalkable,
       formatted("stale pointer: %s %#lx, which %s left behind", sighting.c_str(), use.pointer,
                 collection.c_str()),
       notes, &use);
}

[[noreturn]] void stop_on_bad_value(const std::string& holder, StaleUse use, const Space& from) {
  const bool in_heap = use.pointer >= from.begin && use.pointer <= from.top;
  if (!in_heap) stop_if_stale(holder + " holds", use);
  stop(StopStatus::BadReference,
       formatted(
           "bad reference: %s holds %#lx, which is neither null nor the base of an object; it "
           "points %s",
           holder.c_str(), use.pointer, in_heap ? "into the middle of one" : "outside the heap"),
       options().stress ? "" : "note: a run under stress finds such faults earlier and exactly\n");
}

}  // namespace

void stop_if_stale_access(Address address, std::span<const Address> registers) {
  const std::optional<PastCollection> past = collection_that_emptied(address);
  if (!past) return;

  std::vector<std::uint16_t> holders;
  for (std::size_t number = 0; number < registers.size(); ++number) {
    if (registers[number] >= past->begin && registers[number] <= past->end) {
      holders.push_back(number);
    }
  }
  stop_if_stale("the program used", {.pointer = address, .registers = holders});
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

void stop_on_bad_move(Address value, const CodePoint& frame) {
  const std::string roots = frame.record ? name_point(frame) : "the globals";
  stop(StopStatus::BadReference,
       formatted(
           "bad reference: the root updater asked to move %#lx, which is no base among the roots "
           "of %s",
           value, roots.c_str()));
}

}  // namespace rootwalk::runtime
