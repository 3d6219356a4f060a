// Starting the runtime, and what a bad access means from then on.
//
// A stale pointer shows itself as a fault. This tells that apart from a stack overflow and from the
// program's other crashes, whether a signal brought the news or the simulator did.
#include "runtime/start/start.h"

#include <array>
#include <cstdlib>
#include <utility>

#include "runtime/heap/heap.h"
#include "runtime/process.h"
#include "runtime/report/report.h"
#include "runtime/stack/walk.h"
#include "runtime/threads/threads.h"

namespace rootwalk::runtime {
namespace {

constexpr Address null_page_size = 4096;

// A push or a call touches the stack just below rsp, and a new frame's locals are above it. Before
// a large frame moves rsp at all, it probes each of its pages at rsp + r11.
bool is_stack_overflow(Address address, std::span<const Address> registers) {
  constexpr Address most_below = 64 << 10;
  constexpr Address largest_frame = 1 << 30;
  const Address stack_pointer = registers[dwarf::rsp];
  const bool is_probe = address == stack_pointer + registers[dwarf::r11];
  return address < rootwalk_stack_base &&
         (is_probe || address + most_below - stack_pointer < largest_frame);
}

}  // namespace

void stop_on_bad_access(Address address, std::span<const Address> registers) {
  stop_if_stale_access(address, registers, std::array<Space, 2>{heap.space, heap.old});
  if (is_stack_overflow(address, registers)) {
    stop(StopStatus::OutOfMemory, is_simulated()
                                      ? "stack overflow (the simulator's stack has a fixed size)"
                                      : "stack overflow (`ulimit -s` sets the stack's size)");
  }
  stop(StopStatus::Signal,
       crash::bad_access + (address < null_page_size ? std::string(" through a null pointer")
                                                     : formatted(" at %#lx", address)));
}

void start_runtime(Options chosen) {
  adopt_options(std::move(chosen));
  prepare_for_threads();
  apply_options_to_heap();
  if (!is_simulated()) catch_fatal_signals();
  require_barriers();
  if (options().statistics) std::atexit(print_statistics);
}

#ifndef ROOTWALK_CAN_RUN
// These deal with signals, which a simulated program doesn't have.
void catch_fatal_signals() {}
void start_in_this_thread() {}
void end_in_this_thread() {}
#endif

}  // namespace rootwalk::runtime
