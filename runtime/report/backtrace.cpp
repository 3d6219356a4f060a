#include "runtime/report/backtrace.h"

#include <unwind.h>

#include <array>
#include <csetjmp>
#include <span>

#include "runtime/code/modules.h"
#include "runtime/process.h"

namespace rootwalk::runtime {
namespace {

struct Step {
  Address address = 0;
  int was_interrupted = 0;  // By a signal, so the address is no return address.
};

// It has a fixed size, so that a jump out of the unwinder leaves nothing half done.
struct Backtrace {
  std::array<Step, 256> steps;
  std::size_t count = 0;
  bool is_running = false;
  sigjmp_buf way_out;
};

_Unwind_Reason_Code add_step(_Unwind_Context* context, void* /*data*/) {
  Backtrace& backtrace = the<Backtrace>();
  Step& step = backtrace.steps[backtrace.count++];
  step.address = _Unwind_GetIPInfo(context, &step.was_interrupted);
  return backtrace.count < backtrace.steps.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void unwind(Backtrace& backtrace) {
  backtrace.count = 0;
  backtrace.is_running = true;
  if (sigsetjmp(backtrace.way_out, /*save_signal_mask=*/1) == 0) {
    _Unwind_Backtrace(add_step, nullptr);
  }
  backtrace.is_running = false;
}

}  // namespace

std::vector<CodePoint> take_backtrace() {
  Backtrace& backtrace = the<Backtrace>();
  unwind(backtrace);

  // Leave out the runtime's frames at one end, and those that started the program at the other.
  std::vector<CodePoint> stack;
  for (const auto& [address, was_interrupted] : std::span(backtrace.steps).first(backtrace.count)) {
    const CodePoint point = was_interrupted ? find_instruction(address) : find_call(address);
    if (point.in_program || !stack.empty()) stack.push_back(point);
  }
  while (!stack.empty() && !stack.back().in_program) stack.pop_back();
  return stack;
}

void abandon_backtrace() {
  if (the<Backtrace>().is_running) siglongjmp(the<Backtrace>().way_out, 1);
}

}  // namespace rootwalk::runtime
