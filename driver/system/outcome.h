// How a child process ended, and what it printed.
#pragma once

#include <cstdint>
#include <string>

namespace rootwalk::driver {

// As in a shell, a process that a signal ended has this status plus the signal's number.
inline constexpr int killed_by_signal = 128;

struct Outcome {
  int status = 0;
  bool timed_out = false;
  std::string out;
  std::string err;
  double cpu_seconds = 0;
  std::uint64_t peak_kilobytes = 0;
};

}  // namespace rootwalk::driver
