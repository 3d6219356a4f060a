// Telling the user what happened: the report that ends a run, and the log of `--gc-log`.
//
// Every report has one shape: what went wrong and in which function, the stack, and then notes.
//
//     rootwalk: error: in @sum: invalid memory access (SIGSEGV) through a null pointer
//     note: the stack, innermost first:
//         @sum+0x14 (list.ll:9:3)
//         @main+0x2c (list.ll:14:3)
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "runtime/events.h"
#include "runtime/format/dwarf.h"

namespace rootwalk::runtime {

// Flushes the program's output, prints the report, tells the event sink, and exits. `stale` is what
// is known of the pointer, if a stale one is the reason.
[[noreturn]] void stop(StopStatus status, const std::string& problem, const std::string& notes = "",
                       StaleUse* stale = nullptr);

// For a note on the calls that a collection found: an indented line for each, up to a screenful,
// which says so if the call has no record.
std::string list_collected_calls(std::span<const CodePoint> calls);

// A linker may discard LLVM's stack map section without a word. These two notice a program that has
// no stack maps at all.
//
// For a collection, which may well be right: a program can keep all its roots in globals, and the
// guard stops one that doesn't. Only the first call does anything.
void warn_if_stack_maps_are_missing();
// For a patch, which would find no sled and let the program go on unpatched.
void stop_if_stack_maps_are_missing();

// The stack of a program that has gone wrong, for a report.
//
// The collector's walk starts at a call of the runtime, and stops the run at a frame that it can't
// cross. A report needs neither habit, so it uses the system's unwinder, which can start anywhere
// and can cross a signal.

struct StackFrame {
  CodePoint point;
  std::array<Address, dwarf::callee_saved.size()> registers{};  // As this frame will get them back.
  std::span<const Address> words;
};

// From the program's innermost function outwards, or as much of that as can be found.
std::vector<StackFrame> take_backtrace();

// A damaged stack may lead the unwinder to a fault. The signal handler calls this first: if a
// backtrace is being taken, it jumps back there, and the frames found so far must do.
void abandon_backtrace();

// What the log and the reports call a point in the code, and a root. The names use the host's
// knowledge of the source where there is a host, and addresses where there isn't.

std::string name_function(const CodePoint& point);  // "@main", "qsort"
std::string name_point(const CodePoint& point);     // "@main+0x2c (list.ll:14:3)"

// The same for a call that a collection found on the stack, with a remark if it has no record.
std::string name_collected_call(const CodePoint& call);

// "%list in [rsp+8]", "the global @table". `call` matters only for a pair or a cell.
std::string name_base(const Root& root, const CodePoint& call);
std::string name_derived(const Root& root, const CodePoint& call);

// A sink that tells the events in words, on stderr. It is in log.cpp.
EventSink make_log();

}  // namespace rootwalk::runtime
