// Limits on the time, memory and stack of the child process that runs a learner's code, and how to
// say which one it met. They catch mistakes, and are no sandbox.
#pragma once

#include <optional>
#include <string>

#include "driver/system/child.h"

namespace rootwalk::driver::learn {

// The limit that counts is on processor time, so that a busy machine fails nobody. The clock's only
// catches an answer that sleeps.
inline constexpr ChildLimits trial_limits{.seconds = 60};

// For the child to call before any of the learner's code runs.
void limit_this_process();

// "it crashed (Aborted)", say. Nothing if the child exited by itself.
std::optional<std::string> describe_forced_end(const Outcome& outcome);

// Whether the child was ended for the time or the memory that it took, and so is slow to try again.
bool was_too_costly(const Outcome& outcome);

}  // namespace rootwalk::driver::learn
