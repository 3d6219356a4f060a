// The two ends of an exception: rw_throw, and rw_catch. The payload waits between them in the
// thread, as a root. The unwinding is the system's (linux/throw.cpp, simulator/unwinder.cpp).
#include <vector>

#include "runtime/code/modules.h"
#include "runtime/handlers.h"
#include "runtime/process.h"
#include "runtime/report/report.h"
#include "runtime/stack/walk.h"
#include "runtime/threads/threads.h"

namespace rootwalk::runtime {

void begin_throw(Registers& registers) {
  enter_program();
  Thread& self = this_thread;
  self.payload = registers.general[dwarf::rdi];
  self.has_thrown = true;
  if (is_watched()) {
    const Exclusive exclusive;
    std::vector<CodePoint> stack;
    for (const StackFrame& frame : take_backtrace()) stack.push_back(frame.point);
    announce(Thrown{self.payload, Frame(registers, self.stack).site().point, stack});
  }
}

void stop_on_uncaught_throw(Registers& registers) {
  Thread& self = this_thread;
  // The unwinder also gives up, without saying so, at a frame that has no table.
  const Exclusive exclusive;
  self.stack.may_end_in_coroutine = is_suspended(self.stack);
  StackWalk().walk(registers, self.stack);
  stop(StopStatus::UncaughtThrow, "uncaught exception: no caller has a handler for this rw_throw");
}

Address catch_payload(Address return_address) {
  const Address payload = this_thread.payload;
  if (is_watched()) {
    const Exclusive exclusive;
    refresh_modules();
    announce(Caught{payload, find_call(return_address)});
  }
  return payload;
}

}  // namespace rootwalk::runtime
