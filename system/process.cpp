#include "system/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <future>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>

#include "ir/prose.h"

extern char** environ;

namespace rootwalk::system {
namespace {

// ---- Listening to a child until it ends ----

using Clock = std::chrono::steady_clock;

// Takes over the descriptor, and keeps it from any program that a child goes on to run.
Descriptor not_inherited(int number) {
  fcntl(number, F_SETFD, FD_CLOEXEC);
  return Descriptor(number);
}

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw cannot("make a pipe");
  return {not_inherited(ends[0]), not_inherited(ends[1])};
}

// One of the child's pipes, and the text that its bytes are appended to.
struct Stream {
  const Descriptor& reader;
  std::string& text;
  std::size_t most_bytes = SIZE_MAX;  // The rest is read and dropped.
};

// Returns false at the stream's end.
bool read_some(const Stream& stream) {
  std::array<char, 1 << 14> buffer;
  const ssize_t count = read(stream.reader.number(), buffer.data(), buffer.size());
  if (count <= 0) return count < 0 && errno == EINTR;
  stream.text.append(buffer.data(),
                     std::min<std::size_t>(count, stream.most_bytes - stream.text.size()));
  return true;
}

// Returns false if the time runs out first.
bool collect(std::span<const Stream> streams, Clock::time_point deadline) {
  std::vector<pollfd> polled;
  for (const Stream& stream : streams) polled.push_back({stream.reader.number(), POLLIN, 0});
  for (std::size_t open = streams.size(); open > 0;) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (left <= 0) return false;
    if (poll(polled.data(), polled.size(), static_cast<int>(left)) <= 0) continue;
    for (std::size_t index = 0; index < streams.size(); ++index) {
      if (polled[index].revents == 0 || read_some(streams[index])) continue;
      polled[index].fd = -1;  // `poll` passes over such an entry.
      --open;
    }
  }
  return true;
}

double seconds_of(const timeval& time) { return time.tv_sec + time.tv_usec / 1e6; }

std::uint64_t peak_kilobytes_of(const rusage& usage) {
#ifdef __APPLE__
  return usage.ru_maxrss / 1024;  // macOS counts bytes.
#else
  return usage.ru_maxrss;
#endif
}

// Reads the streams to their ends and waits for the child, or kills it once the seconds are up.
// Fills in all of the outcome but its texts.
void supervise(pid_t child, std::span<const Stream> streams, std::uint32_t seconds,
               Outcome& outcome) {
  outcome.timed_out = !collect(streams, Clock::now() + std::chrono::seconds(seconds));
  if (outcome.timed_out) kill(child, SIGKILL);

  int status = 0;
  rusage usage{};
  while (wait4(child, &status, 0, &usage) < 0 && errno == EINTR) continue;
  outcome.status = WIFSIGNALED(status) ? killed_by_signal + WTERMSIG(status) : WEXITSTATUS(status);
  outcome.cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
  outcome.peak_kilobytes = peak_kilobytes_of(usage);
}

// ---- Starting one ----

// The input is a nameless file, so that it doesn't matter whether the child reads it.
Descriptor input_file(std::string_view bytes) {
  std::FILE* stream = std::tmpfile();
  if (!stream) throw cannot("make a temporary file");
  Descriptor file = not_inherited(dup(fileno(stream)));
  std::fclose(stream);
  if (!file.write_all(bytes)) throw cannot("write a temporary file");
  lseek(file.number(), 0, SEEK_SET);
  return file;
}

// The form that C wants. The words must outlive the result.
std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> whole_environment(const std::vector<std::string>& additions) {
  std::vector<std::string> all = additions;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    const auto replaces = [&](const std::string& added) { return added.starts_with(name); };
    if (std::none_of(additions.begin(), additions.end(), replaces)) all.emplace_back(*entry);
  }
  return all;
}

std::optional<pid_t> spawn(const Process& process, std::array<int, 3> standard_streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (std::size_t stream = 0; stream < standard_streams.size(); ++stream) {
    posix_spawn_file_actions_adddup2(&actions, standard_streams[stream], stream);
  }
  pid_t child = 0;
  const int cause = posix_spawnp(&child, process.words[0].c_str(), &actions, nullptr,
                                 pointers_to(process.words).data(),
                                 pointers_to(whole_environment(process.environment)).data());
  posix_spawn_file_actions_destroy(&actions);
  if (cause == ENOENT) return std::nullopt;
  if (cause != 0) throw cannot("run", process.words[0], cause);
  return child;
}

int attempt(const ChildTask& task, const Descriptor& channel) {
  try {
    return task(channel);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return EXIT_FAILURE;
  }
}

}  // namespace

std::optional<Outcome> run_process(const Process& process) {
  // A child that another thread started just now would inherit these, and hold the pipes open.
  static std::mutex starting;
  std::unique_lock lock(starting);
  const Descriptor in = input_file(process.input);
  Pipe out = make_pipe();
  Pipe err = make_pipe();
  const auto child = spawn(process, {in.number(), out.writer.number(), err.writer.number()});
  if (!child) return std::nullopt;
  out.writer.close();
  err.writer.close();
  lock.unlock();

  Outcome outcome;
  const Stream streams[] = {{out.reader, outcome.out}, {err.reader, outcome.err}};
  supervise(*child, streams, process.time_limit, outcome);
  return outcome;
}

bool is_in_path(const std::string& program) {
  const char* path = std::getenv("PATH");
  return std::ranges::any_of(split(path ? path : "", ":"), [&](std::string_view folder) {
    // An empty entry stands for the current folder.
    const std::string file = folder.empty() ? program : std::string(folder) + '/' + program;
    return access(file.c_str(), X_OK) == 0;
  });
}

std::string cxx_compiler() {
  for (const char* name : {"c++", "g++", "clang++"}) {
    if (is_in_path(name)) return name;
  }
  return "c++";
}

ChildOutcome run_in_child(const ChildTask& task, const ChildLimits& limits) {
  const Descriptor nothing = not_inherited(open("/dev/null", O_RDONLY));
  Pipe out = make_pipe();
  Pipe err = make_pipe();
  Pipe channel = make_pipe();
  std::fflush(nullptr);  // Or else the child would print our buffered text again.
  const pid_t child = fork();
  if (child < 0) throw cannot("start a process");
  if (child == 0) {
    dup2(nothing.number(), STDIN_FILENO);
    dup2(out.writer.number(), STDOUT_FILENO);
    dup2(err.writer.number(), STDERR_FILENO);
    std::setvbuf(stdout, nullptr, _IONBF, 0);  // What it printed must outlast its being killed.
    alarm(limits.seconds + 1);                 // Ends it even if we are gone.
    _exit(attempt(task, channel.writer));
  }
  for (Pipe* pipe : {&out, &err, &channel}) pipe->writer.close();

  ChildOutcome outcome;
  const Stream streams[] = {{out.reader, outcome.out, limits.output_bytes},
                            {err.reader, outcome.err, limits.output_bytes},
                            {channel.reader, outcome.message, limits.message_bytes}};
  supervise(child, streams, limits.seconds, outcome);
  return outcome;
}

void Progress::show(const std::string& text) const {
  if (isatty(STDERR_FILENO)) std::fprintf(stderr, "%s\x1b[K\r", text.c_str());
}

// ---- Laying out pictures by running Graphviz's `dot`, with one process for each core ----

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
