// Ending a run with a report.
//
// Every report has one shape: what went wrong and in which function, the stack, and then notes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/events.h"

namespace rootwalk::runtime {

// The stack from the program's innermost function outwards, or as much of it as can be found. It
// works inside a signal handler too.
std::vector<CodePoint> program_stack();

// Called on a fault. If program_stack caused it, that returns the frames it had found.
void abandon_program_stack();

// One indented line for each, up to a screenful.
std::string list_calls(std::span<const CodePoint> calls, bool mention_records);

// Flushes the program's output, prints the report, tells the event sink, and exits.
[[noreturn]] void stop(StopStatus status, const std::string& problem, const std::string& notes = "",
                       StaleUse* stale = nullptr);

}  // namespace rootwalk::runtime
