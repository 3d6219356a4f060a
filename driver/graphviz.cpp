#include "driver/graphviz.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <future>

#include "driver/process.h"
#include "ir/diagnostic.h"

namespace rootwalk::driver {
namespace {

constexpr std::uint32_t seconds_for_a_picture = 60;

std::string run_dot(const std::string& graph, const std::string& format) {
  std::optional<Outcome> outcome = run_process(
      {.words = {"dot", "-T" + format}, .input = graph, .time_limit = seconds_for_a_picture});
  if (!outcome) {
    throw Error(
        "cannot find 'dot', which lays out pictures; install Graphviz (the package 'graphviz'), or "
        "ask for a .dot file");
  }
  if (outcome->timed_out) {
    throw Error(fmt::format("'dot' took more than {} s; narrow the picture with --block",
                            seconds_for_a_picture));
  }
  if (outcome->status != 0) {
    throw Error("'dot' failed: " + outcome->err.substr(0, outcome->err.find('\n')));
  }
  return std::move(outcome->out);
}

}  // namespace

std::vector<std::string> lay_out(std::span<const std::string> graphs, const std::string& format) {
  std::vector<std::string> files(graphs.size());
  std::atomic<std::size_t> next = 0;
  const bool shows_progress = graphs.size() > 1 && isatty(STDERR_FILENO);
  const auto take_turns = [&] {
    try {
      for (std::size_t index = next++; index < graphs.size(); index = next++) {
        if (shows_progress) fmt::print(stderr, "drawing {} of {}\r", index + 1, graphs.size());
        files[index] = run_dot(graphs[index], format);
      }
    } catch (...) {
      next = graphs.size();  // The other workers need not go on.
      throw;
    }
  };

  const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  std::vector<std::future<void>> workers(std::min(cores, graphs.size()));
  for (auto& worker : workers) worker = std::async(std::launch::async, take_turns);
  for (auto& worker : workers) worker.get();
  if (shows_progress) fmt::print(stderr, "\x1b[K");
  return files;
}

}  // namespace rootwalk::driver
