// Laying out pictures by running Graphviz's `dot`, with one process for each core.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <optional>
#include <string_view>
#include <thread>

#include "system/process.h"

namespace rootwalk::system {
namespace {

constexpr std::uint32_t seconds_for_a_picture = 60;

// Starting `dot` takes longer than laying out most pictures, so it is given several at once. That
// works only for SVG, where the end of each answer can be found in what it prints.
constexpr std::size_t most_in_a_batch = 24;
constexpr std::string_view end_of_svg = "</svg>\n";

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

void lay_out_batch(std::span<const std::string> graphs, const std::string& format,
                   std::span<std::string> files) {
  std::string input;
  for (const std::string& graph : graphs) input += graph;
  const std::string output = run_dot(input, format);
  std::size_t start = 0;
  for (std::string& file : files.first(graphs.size() - 1)) {
    const std::size_t end = output.find(end_of_svg, start);
    if (end == std::string::npos) throw Error("'dot' left out a picture");
    file = output.substr(start, end + end_of_svg.size() - start);
    start += file.size();
  }
  files[graphs.size() - 1] = output.substr(start);
}

}  // namespace

std::vector<std::string> lay_out(std::span<const std::string> graphs, const std::string& format) {
  std::vector<std::string> files(graphs.size());
  std::atomic<std::size_t> next = 0;
  const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  // With two batches for each core, a slow batch leaves the other cores something to do.
  const std::size_t batch =
      format == "svg" ? std::min(graphs.size() / (2 * cores) + 1, most_in_a_batch) : 1;
  const Progress progress;
  const auto take_turns = [&] {
    try {
      for (std::size_t first = 0; (first = next.fetch_add(batch)) < graphs.size();) {
        progress.show(fmt::format("drawing {} of {}", first + 1, graphs.size()));
        const std::size_t count = std::min(batch, graphs.size() - first);
        lay_out_batch(graphs.subspan(first, count), format, std::span(files).subspan(first));
      }
    } catch (...) {
      next = graphs.size();  // The other workers need not go on.
      throw;
    }
  };

  std::vector<std::future<void>> workers(std::min(cores, graphs.size()));
  for (auto& worker : workers) worker = std::async(std::launch::async, take_turns);
  for (auto& worker : workers) worker.get();
  return files;
}

std::string lay_out_one(const std::string& graph, const std::string& format) {
  return lay_out({&graph, 1}, format).front();
}

}  // namespace rootwalk::system
