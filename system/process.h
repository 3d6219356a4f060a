// Child processes: other programs, such as the linker, and forked copies of this one.
//
// Every child has a time limit, and what it prints is collected for the caller. No shell is
// involved, so a word such as `$HOME` or `*` reaches the program as it is.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "system/files.h"

namespace rootwalk::system {

// As in a shell, a process that a signal ended has this status plus the signal's number.
inline constexpr int killed_by_signal = 128;

// How a child ended, and what it printed.
struct Outcome {
  int status = 0;
  bool timed_out = false;
  std::string out;
  std::string err;
  double cpu_seconds = 0;
  std::uint64_t peak_kilobytes = 0;
};

// ---- Another program ----

struct Process {
  std::vector<std::string> words;  // The first is the program, looked up in PATH.
  std::string input;
  std::vector<std::string> environment;  // NAME=VALUE, besides or instead of our own.
  std::uint32_t time_limit = 60;         // In seconds.
};

// Nothing if there is no such program.
std::optional<Outcome> run_process(const Process& process);

bool is_in_path(const std::string& program);

// The compiler that links executables and compiles answers to exercises: the first of `c++`, `g++`
// and `clang++` that is in PATH. If none is, this gives `c++`, and running that fails by name.
std::string cxx_compiler();

// Has Graphviz's `dot` turn each graph into the bytes of a file, several graphs at a time. `format`
// is `svg`, `png` or `pdf`. Throws if `dot` is missing, fails or takes too long.
std::vector<std::string> lay_out(std::span<const std::string> graphs, const std::string& format);
std::string lay_out_one(const std::string& graph, const std::string& format);

// ---- Our own code in a forked child ----

// Work that may crash, hang or exit: a compiled program, or a learner's algorithm. It returns the
// status to exit with. What it writes to the channel reaches the parent.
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

// ---- While the user waits ----

// A line such as "drawing 3 of 40". It shows only on a terminal, and is erased at the end.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { show(""); }

  void show(const std::string& text) const;  // Any thread may call this.
};

}  // namespace rootwalk::system
