#include "runtime/report/report.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <span>
#include <thread>
#include <utility>
#include <vector>

#include "runtime/code/modules.h"
#include "runtime/format/statepoint.h"
#include "runtime/object.h"
#include "runtime/process.h"
#include "runtime/system.h"

namespace rootwalk::runtime {
namespace {

// ---- The backtrace ----

// After an overflow, or on a damaged stack, not all that lies between two frames is there.
std::span<const Address> words_between(const TracedFrame& callee, const TracedFrame& caller) {
  constexpr std::size_t most_bytes = 1 << 20;
  const Address bytes = caller.stack_pointer - callee.stack_pointer;
  if (bytes > most_bytes) return {};
  return the_system().words_if_mapped(callee.stack_pointer, bytes / word_size);
}

}  // namespace

std::vector<StackFrame> take_backtrace() {
  const Exclusive exclusive;
  const std::vector<TracedFrame> steps = the_system().trace_stack();

  // Leave out the runtime's frames at one end, and those that started the program at the other.
  refresh_modules();
  std::vector<StackFrame> stack;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const TracedFrame& step = steps[i];
    const CodePoint point =
        step.was_interrupted ? find_instruction(step.address) : find_call(step.address);
    if (!point.in_program && stack.empty()) continue;
    const TracedFrame& caller = steps[std::min(i + 1, steps.size() - 1)];
    stack.push_back({point, step.registers, words_between(step, caller), caller.stack_pointer});
  }
  while (!stack.empty() && !stack.back().point.in_program) stack.pop_back();
  return stack;
}

// ---- Names ----

namespace {

std::string name_location(const Root& root, const CodePoint& call, std::uint32_t index) {
  if (root.kind == RootKind::Global) return name_global(root.base_slot);
  const std::string of_thread = formatted(" of thread %u", root.thread);
  if (root.kind == RootKind::Payload) {
    return "the last exception's payload" + (root.thread > 1 ? of_thread : "");
  }
  if (root.kind == RootKind::ThreadLocal) {
    return name_thread_local(root.base_slot - root.holder) + of_thread;
  }
  if (root.kind == RootKind::Remembered || root.kind == RootKind::PinnedField) {
    return formatted("field %u of the %s object at %#lx", index,
                     root.kind == RootKind::Remembered ? "old" : "pinned", root.holder);
  }

  std::string where = formatted("shadow[%u]", index);
  if (root.kind == RootKind::StrayShadow) return where;
  if (root.kind != RootKind::Shadow) {
    const stack_map::Location& location = locations_of(*call.table, *call.record)[index];
    where = to_string(*call.table, location);
    if (root.kind == RootKind::Cell) {
      where = formatted("the stack cell at %s", where.c_str());
    } else if (location.size > sizeof(Address)) {
      where = formatted("lane %u of %s", root.lane, where.c_str());
    }
  }
  // An entry beside a record is one that the program made by itself, and has no names.
  const bool has_name =
      hooks().describe_location && (root.kind != RootKind::Shadow || !call.record);
  const std::string value = has_name ? hooks().describe_location(call, index) : "";
  return value.empty() ? where : printable(value) + " in " + where;
}

}  // namespace

std::string name_function(const CodePoint& point) {
  if (point.function.empty()) return formatted("unnamed code at %#lx", point.address);
  return formatted("%s%s", point.in_program ? "@" : "", printable(point.function).c_str());
}

std::string name_point(const CodePoint& point) {
  std::string name = name_function(point);
  if (!point.function.empty()) name += formatted("+%#lx", point.address - point.function_address);
  if (point.in_program && hooks().describe_code) {
    const std::string source = printable(hooks().describe_code(point));
    if (!source.empty()) name += formatted(" (%s)", source.c_str());
  }
  return name;
}

std::string name_collected_call(const CodePoint& call) {
  if (call.has_shadow_entry) return name_point(call) + ": it has an entry of the shadow stack";
  if (call.record) return name_point(call);
  return name_point(call) + ": no stack map record, so it is taken to hold no roots";
}

std::string name_base(const Root& root, const CodePoint& call) {
  return name_location(root, call, root.base_location);
}

std::string name_derived(const Root& root, const CodePoint& call) {
  return name_location(root, call, root.derived_location);
}

// ---- The report ----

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

namespace {

constinit const char* suspicion = "";

[[noreturn]] void end_run(StopStatus status, const std::string& problem, const std::string& notes,
                          StaleUse* stale, bool has_stack) {
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, nullptr);
  static constinit std::atomic_flag is_stopping;
  static constinit thread_local bool is_this_thread_stopping = false;
  const bool was_stopping = std::exchange(is_this_thread_stopping, true);
  Exclusive::seize();
  if (is_stopping.test_and_set()) {
    // Either making the report went wrong too, or another thread is making one.
    if (!was_stopping) std::this_thread::sleep_for(std::chrono::seconds(10));
    the_system().print_report("rootwalk: error: " + problem + '\n');
    _exit(static_cast<int>(status));
  }

  std::vector<CodePoint> stack;
  std::vector<Address> frame_ends;
  for (const StackFrame& frame : has_stack ? take_backtrace() : std::vector<StackFrame>()) {
    stack.push_back(frame.point);
    frame_ends.push_back(frame.end);
  }
  std::string report = "rootwalk: error: ";
  if (!stack.empty()) report += formatted("in %s: ", name_function(stack.front()).c_str());
  report += problem + '\n';
  if (!stack.empty()) {
    report += "note: the stack, innermost first:\n" + list_calls(stack, name_point);
  }
  report += notes + suspicion;
  the_system().print_report(report);

  if (stale) {
    stale->stack = stack;
    stale->frame_ends = frame_ends;
    announce(*stale);
  }
  announce(Stopped{status, report, stack});
  the_system().flush_files();
  _exit(static_cast<int>(status));  // Not exit: the program's handlers would use the broken heap.
}

}  // namespace

void stop(StopStatus status, const std::string& problem, const std::string& notes,
          StaleUse* stale) {
  end_run(status, problem, notes, stale, /*has_stack=*/true);
}

void stop_with_no_stack(StopStatus status, const std::string& problem, const std::string& notes) {
  end_run(status, problem, notes, nullptr, /*has_stack=*/false);
}

void set_suspicion(const char* note) { suspicion = note; }

void stop_on_allocating_handler() {
  stop(StopStatus::StaleOrUnwalkable,
       "a signal handler used the heap while the code that it interrupted was doing so; a handler "
       "must not allocate or collect");
}

void warn_if_stack_maps_are_missing() {
  static bool has_looked = false;
  if (std::exchange(has_looked, true) || is_hosted() || has_any_stack_map()) return;
  if (!shadow_stack_heads().empty()) return;
  std::fputs(
      "rootwalk: warning: this program has no stack maps, so no frame holds a root; was it "
      "linked from LLVM's objects with --gc-sections?\n",
      stderr);
}

void stop_if_stack_maps_are_missing() {
  if (is_hosted() || has_any_stack_map()) return;
  stop(StopStatus::Misuse,
       "rw_patch_call: this program has no stack maps, so no sled can be found; was it linked "
       "from LLVM's objects with --gc-sections?");
}

}  // namespace rootwalk::runtime
