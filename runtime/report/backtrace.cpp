#include "runtime/report/backtrace.h"

#include <unwind.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <span>

#include "runtime/code/modules.h"
#include "runtime/object.h"
#include "runtime/process.h"

namespace rootwalk::runtime {
namespace {

struct Step {
  Address address = 0;
  int was_interrupted = 0;  // By a signal, so the address is no return address.
  Address stack_pointer = 0;
  decltype(StackFrame::registers) registers{};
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
  step.stack_pointer = _Unwind_GetCFA(context);
  for (std::size_t i = 0; i < step.registers.size(); ++i) {
    step.registers[i] = _Unwind_GetGR(context, dwarf::callee_saved[i]);
  }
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

// After an overflow, or on a damaged stack, not all that lies between two frames is there.
std::span<const Address> words_between(const Step& callee, const Step& caller) {
  constexpr std::size_t most_bytes = 1 << 20;
  const std::size_t bytes = caller.stack_pointer - callee.stack_pointer;
  return {word_at(callee.stack_pointer), bytes <= most_bytes ? bytes / word_size : 0};
}

}  // namespace

std::vector<StackFrame> take_backtrace() {
  Backtrace& backtrace = the<Backtrace>();
  unwind(backtrace);

  // Leave out the runtime's frames at one end, and those that started the program at the other.
  refresh_modules();
  std::vector<StackFrame> stack;
  for (std::size_t i = 0; i < backtrace.count; ++i) {
    const Step& step = backtrace.steps[i];
    const CodePoint point =
        step.was_interrupted ? find_instruction(step.address) : find_call(step.address);
    if (!point.in_program && stack.empty()) continue;
    const Step& caller = backtrace.steps[std::min(i + 1, backtrace.count - 1)];
    stack.push_back({point, step.registers, words_between(step, caller)});
  }
  while (!stack.empty() && !stack.back().point.in_program) stack.pop_back();
  return stack;
}

void abandon_backtrace() {
  if (the<Backtrace>().is_running) siglongjmp(the<Backtrace>().way_out, 1);
}

}  // namespace rootwalk::runtime
