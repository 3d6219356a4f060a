// Running some of our own code in a forked child, for work that may crash, hang or exit: a compiled
// program, or a learner's algorithm.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "driver/system/descriptor.h"
#include "driver/system/outcome.h"

namespace rootwalk::driver {

// Gives the status to exit with. The channel leads to the parent.
using ChildTask = std::function<int(const Descriptor& channel)>;

struct ChildLimits {
  std::uint32_t seconds = 10;
  std::size_t output_bytes = 1 << 16;  // For each of stdout and stderr; the rest is dropped.
  std::size_t message_bytes = 1 << 26;
};

struct ChildOutcome : Outcome {
  std::string message;  // What the child wrote to its channel, however it ended.
};

// The child has no input, and exits with what `task` returns. If `task` throws, the child prints
// the reason on its stderr and exits with 1. No other thread may be running.
ChildOutcome run_in_child(const ChildTask& task, const ChildLimits& limits = {});

}  // namespace rootwalk::driver
