// Supervising a child process: pipes to hear it through, and a time limit.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <string>

#include "driver/system/descriptor.h"
#include "driver/system/outcome.h"

namespace rootwalk::driver {

// Takes over the descriptor, and keeps it from any program that a child goes on to run.
Descriptor not_inherited(int number);

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};

Pipe make_pipe();

struct Stream {
  const Descriptor& reader;
  std::string& text;
  std::size_t most_bytes = SIZE_MAX;  // The rest is read and dropped.
};

// Reads the streams to their ends and waits for the child, or kills it once the seconds are up.
// Fills in all of the outcome but its texts.
void supervise(pid_t child, std::span<const Stream> streams, std::uint32_t seconds,
               Outcome& outcome);

}  // namespace rootwalk::driver
