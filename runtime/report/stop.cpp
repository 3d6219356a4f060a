#include "runtime/report/stop.h"

#include <unistd.h>

#include <cstdio>
#include <utility>
#include <vector>

#include "runtime/process.h"
#include "runtime/report/backtrace.h"
#include "runtime/report/names.h"
#include "runtime/text.h"

namespace rootwalk::runtime {
namespace {

constexpr std::size_t most_lines = 12;

std::string list_calls(std::span<const CodePoint> calls,
                       std::string (*describe)(const CodePoint&)) {
  std::string lines;
  for (std::size_t shown = 0; !calls.empty() && shown < most_lines; ++shown) {
    const CodePoint& call = calls.front();
    lines += formatted("    %s\n", describe(call).c_str());

    std::size_t repeats = 1;
    while (repeats < calls.size() && calls[repeats].address == call.address) ++repeats;
    if (repeats > 1) lines += "      and the same call again, recursively\n";
    calls = calls.subspan(repeats);
  }
  if (!calls.empty()) lines += "    and more\n";
  return lines;
}

}  // namespace

std::string list_collected_calls(std::span<const CodePoint> calls) {
  return list_calls(calls, name_collected_call);
}

void stop(StopStatus status, const std::string& problem, const std::string& notes,
          StaleUse* stale) {
  std::fflush(stdout);
  static bool is_stopping = false;
  if (std::exchange(is_stopping, true)) {  // Making the report went wrong too.
    std::fprintf(stderr, "rootwalk: error: %s\n", problem.c_str());
    _exit(static_cast<int>(status));
  }

  std::vector<CodePoint> stack;
  for (const StackFrame& frame : take_backtrace()) stack.push_back(frame.point);
  std::string report = "rootwalk: error: ";
  if (!stack.empty()) report += formatted("in %s: ", name_function(stack.front()).c_str());
  report += problem + '\n';
  if (!stack.empty()) {
    report += "note: the stack, innermost first:\n" + list_calls(stack, name_point);
  }
  report += notes;
  std::fputs(report.c_str(), stderr);

  if (stale) {
    stale->stack = stack;
    announce(*stale);
  }
  announce(Stopped{status, report});
  std::fflush(nullptr);
  _exit(static_cast<int>(status));  // Not exit: the program's handlers would use the broken heap.
}

}  // namespace rootwalk::runtime
