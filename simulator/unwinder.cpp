// Throwing, in the simulator: what libgcc's unwinder and C++'s personality function do natively.
//
// A throw has two phases. The first walks the stack, changing nothing, to find the frame that will
// catch it; so an uncaught exception is reported with the stack still whole. The second goes to the
// first landing pad on the way there. If that only cleans up, it ends in `resume`, which goes on.
//
// The frames are the collector's (runtime/stack/walk.h), and the exception tables are the image's
// own (emit/unwind_table.cpp has their form).
#include "runtime/format/dwarf_cursor.h"
#include "runtime/handlers.h"
#include "runtime/start/start.h"
#include "runtime/threads/threads.h"
#include "simulator/machine.h"

namespace rootwalk::simulator {
namespace {

constexpr std::uint64_t cost_of_a_frame = 20;  // As in doors.cpp.

struct Landing {
  Address pad = 0;  // 0 if the exception just passes through the frame.
  // The number of the clause that takes it. That is 0 for a cleanup, and negative for a filter.
  std::int64_t selector = 0;
};

// Ours is a *foreign* exception to C++. It has no type, so only `catch ptr null` takes it, and only
// an empty filter forbids it. `types` is the end of the table's types, where its filters begin.
Landing choose_clause(Address pad, dwarf::Cursor actions, const std::uint8_t* types) {
  Landing landing;
  while (true) {
    const std::int64_t number = actions.read_signed_leb();
    if (number == 0) {
      landing.pad = pad;
    } else if (number > 0 ? dwarf::Cursor{types - number * 4}.read<std::uint32_t>() == 0
                          : dwarf::Cursor{types - number - 1}.read_unsigned_leb() == 0) {
      return {pad, number};
    }
    const std::uint8_t* link = actions.next;
    const std::int64_t distance = actions.read_signed_leb();
    if (distance == 0) return landing;
    actions.next = link + distance;
  }
}

Landing find_landing(Address function, const std::uint8_t* unwind_entry, Address return_address) {
  dwarf::Cursor table{unwind_entry ? runtime::find_exception_table(unwind_entry) : nullptr};
  if (!table.next) return {};
  table.read<std::uint16_t>();  // Two encodings, which are always the same.
  const std::uint64_t distance_to_types = table.read_unsigned_leb();
  const std::uint8_t* types = table.next + distance_to_types;
  table.read<std::uint8_t>();  // And a third.
  for (dwarf::Cursor sites = table.read_block(); !sites.at_end();) {
    const Address start = function + sites.read_unsigned_leb();
    const std::uint64_t size = sites.read_unsigned_leb();
    const std::uint64_t pad = sites.read_unsigned_leb();
    const std::uint64_t action = sites.read_unsigned_leb();
    if (return_address - 1 - start >= size || pad == 0) continue;
    if (action == 0) return {function + pad};
    return choose_clause(function + pad, {table.next + action - 1}, types);
  }
  return {};
}

}  // namespace

Address Machine::find_catcher(runtime::Registers& registers) {
  const runtime::Exclusive exclusive;
  for (runtime::Frame frame(registers, runtime::this_thread.stack); frame.can_step();
       frame.step_to_caller()) {
    processor.spend(cost_of_a_frame);
    const Address call = frame.site().point.address;
    const auto [function, entry] = unwind_entry_at(call);
    if (find_landing(function, entry, call).selector != 0) return frame.end();
  }
  return 0;
}

void Machine::throw_from(runtime::Registers& registers) {
  runtime::begin_throw(registers);
  const Address catcher = find_catcher(registers);
  if (catcher == 0) runtime::stop_on_uncaught_throw(registers);
  land(registers, catcher);
}

void Machine::land(runtime::Registers& registers, Address catcher) {
  const runtime::Exclusive exclusive;
  for (runtime::Frame frame(registers, runtime::this_thread.stack);
       frame.can_step() && frame.end() <= catcher; frame.step_to_caller()) {
    processor.spend(cost_of_a_frame);
    const Address call = frame.site().point.address;
    const auto [function, entry] = unwind_entry_at(call);
    const auto [pad, selector] = find_landing(function, entry, call);
    if (selector < 0) break;
    if (pad == 0) continue;

    for (const std::uint16_t number : dwarf::callee_saved) {
      registers.general[number] = frame.value_of(number);
    }
    registers.general[dwarf::rsp] = frame.stack_pointer();
    registers.general[dwarf::return_address] = pad;
    // A pad only hands the exception's address back to `resume`, so it can be all that must be
    // kept.
    registers.general[dwarf::rax] = catcher;
    registers.general[dwarf::rdx] = selector;
    return leave_stub(registers);
  }
  runtime::stop(runtime::StopStatus::Signal, runtime::crash::abort,
                "note: the exception met a filter, or was resumed after it had been caught\n");
}

}  // namespace rootwalk::simulator
