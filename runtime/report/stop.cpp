#include "runtime/report/stop.h"

#include <unistd.h>
#include <unwind.h>

#include <array>
#include <csetjmp>
#include <cstdio>
#include <utility>

#include "runtime/heap/history.h"
#include "runtime/process.h"
#include "runtime/report/words.h"
#include "runtime/stack/modules.h"

namespace rootwalk::runtime {
namespace {

constexpr std::size_t most_lines = 12;

// Reports use the system's unwinder, which can start anywhere and cross a signal. The stack of a
// program that has gone wrong may lead it astray, hence the way out.
struct Backtrace {
  struct Step {
    Address address = 0;
    int is_exact = 0;
  };

  std::array<Step, 256> steps;
  std::size_t count = 0;
  bool is_running = false;
  sigjmp_buf way_out;

  void take() {
    count = 0;
    is_running = true;
    if (sigsetjmp(way_out, 1) == 0) _Unwind_Backtrace(add_step, this);
    is_running = false;
  }

  static _Unwind_Reason_Code add_step(_Unwind_Context* context, void* backtrace) {
    auto& self = *static_cast<Backtrace*>(backtrace);
    Step& step = self.steps[self.count++];
    step.address = _Unwind_GetIPInfo(context, &step.is_exact);
    return self.count < self.steps.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
  }
};

// The likeliest cause of a wild pointer is a frame that the collector had to skip.
std::string note_skipped_frames() {
  const std::vector<CodePoint> calls = calls_without_record();
  if (calls.empty()) return "";
  return "note: collections have passed over these calls:\n" + list_calls(calls, true);
}

}  // namespace

std::vector<CodePoint> program_stack() {
  Backtrace& backtrace = the<Backtrace>();
  backtrace.take();
  std::vector<CodePoint> stack;
  for (const auto& [address, is_exact] : std::span(backtrace.steps).first(backtrace.count)) {
    const CodePoint point = find_code(address, !is_exact);
    if (point.in_program || !stack.empty()) stack.push_back(point);
  }
  while (!stack.empty() && !stack.back().in_program) stack.pop_back();
  return stack;
}

void abandon_program_stack() {
  if (the<Backtrace>().is_running) siglongjmp(the<Backtrace>().way_out, 1);
}

std::string list_calls(std::span<const CodePoint> calls, bool mention_records) {
  std::string lines;
  for (std::size_t shown = 0; !calls.empty() && shown < most_lines; ++shown) {
    const CodePoint& call = calls.front();
    lines += formatted("    %s", place_of(call).c_str());
    lines += mention_records && !call.record ? formatted(": %s\n", no_record) : "\n";

    std::size_t run = 1;
    while (run < calls.size() && calls[run].address == call.address) ++run;
    if (run > 1) lines += "      and the same call again, recursively\n";
    calls = calls.subspan(run);
  }
  if (!calls.empty()) lines += "    and more\n";
  return lines;
}

void stop(StopStatus status, const std::string& problem, const std::string& notes,
          StaleUse* stale) {
  std::fflush(stdout);
  static bool is_stopping = false;
  if (std::exchange(is_stopping, true)) {  // Making the report went wrong too.
    std::fprintf(stderr, "rootwalk: error: %s\n", problem.c_str());
    _exit(static_cast<int>(status));
  }

  const std::vector<CodePoint> stack = program_stack();
  std::string report = "rootwalk: error: ";
  if (!stack.empty()) report += formatted("in %s: ", name_of(stack.front()).c_str());
  report += problem + '\n';
  if (!stack.empty()) report += "note: the stack, innermost first:\n" + list_calls(stack, false);
  report += notes;
  if (!stale || stale->collection == 0) report += note_skipped_frames();
  std::fputs(report.c_str(), stderr);

  if (stale) {
    stale->stack = stack;
    emit(*stale);
  }
  emit(Stopped{status, report});
  std::fflush(nullptr);
  _exit(static_cast<int>(status));  // Not exit: the program's handlers would use the broken heap.
}

}  // namespace rootwalk::runtime
