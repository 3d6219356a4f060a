// Ending a run with a report.
//
// Every report has one shape: what went wrong and in which function, the stack, and then notes.
#pragma once

#include <span>
#include <string>

#include "runtime/events.h"

namespace rootwalk::runtime {

// Flushes the program's output, prints the report, tells the event sink, and exits. `stale` is what
// is known of the pointer, if a stale one is the reason.
[[noreturn]] void stop(StopStatus status, const std::string& problem, const std::string& notes = "",
                       StaleUse* stale = nullptr);

// For a note on the calls that a collection found: an indented line for each, up to a screenful,
// which says so if the call has no record.
std::string list_collected_calls(std::span<const CodePoint> calls);

}  // namespace rootwalk::runtime
