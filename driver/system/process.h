// Running another program: with no shell in between, so no word is ever interpreted, and with a
// time limit.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "driver/system/outcome.h"

namespace rootwalk::driver {

struct Process {
  std::vector<std::string> words;  // The first is the program, looked up in PATH.
  std::string input;
  std::vector<std::string> environment;  // NAME=VALUE, besides or instead of our own.
  std::uint32_t time_limit = 60;         // In seconds.
};

// Nothing if there is no such program.
std::optional<Outcome> run_process(const Process& process);

}  // namespace rootwalk::driver
