#include "driver/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <mutex>

#include "driver/descriptor.h"
#include "ir/diagnostic.h"

extern char** environ;

namespace rootwalk::driver {
namespace {

using Clock = std::chrono::steady_clock;

Error failure(std::string_view action, int cause = errno) {
  return Error(fmt::format("cannot {}: {}", action, std::strerror(cause)));
}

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
  if (pipe(ends.data()) != 0) throw failure("make a pipe");
  return {not_inherited(ends[0]), not_inherited(ends[1])};
}

// The input is a nameless file, so that it doesn't matter whether the child reads it.
Descriptor input_file(std::string_view bytes) {
  std::FILE* stream = std::tmpfile();
  if (!stream) throw failure("make a temporary file");
  Descriptor file = not_inherited(dup(fileno(stream)));
  std::fclose(stream);
  if (!file.write_all(bytes)) throw failure("write a temporary file");
  lseek(file.number(), 0, SEEK_SET);
  return file;
}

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
  for (int stream = 0; stream < 3; ++stream) {
    posix_spawn_file_actions_adddup2(&actions, standard_streams[stream], stream);
  }
  pid_t child = 0;
  const int cause = posix_spawnp(&child, process.words[0].c_str(), &actions, nullptr,
                                 pointers_to(process.words).data(),
                                 pointers_to(whole_environment(process.environment)).data());
  posix_spawn_file_actions_destroy(&actions);
  if (cause == ENOENT) return std::nullopt;
  if (cause != 0) throw failure(fmt::format("run '{}'", process.words[0]), cause);
  return child;
}

// Reads both streams to their ends. Returns false if the time runs out first.
bool collect(int out, int err, Clock::time_point deadline, Outcome& outcome) {
  std::array<pollfd, 2> streams{{{out, POLLIN, 0}, {err, POLLIN, 0}}};
  while (streams[0].fd >= 0 || streams[1].fd >= 0) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (left <= 0) return false;
    if (poll(streams.data(), streams.size(), static_cast<int>(left)) <= 0) continue;
    for (pollfd& stream : streams) {
      if (stream.revents == 0) continue;
      std::array<char, 1 << 14> buffer;
      const ssize_t count = read(stream.fd, buffer.data(), buffer.size());
      if (count > 0) {
        (stream.fd == out ? outcome.out : outcome.err).append(buffer.data(), count);
      } else if (count == 0 || errno != EINTR) {
        stream.fd = -1;
      }
    }
  }
  return true;
}

double seconds(const timeval& time) { return time.tv_sec + time.tv_usec / 1e6; }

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
  const auto deadline = Clock::now() + std::chrono::seconds(process.time_limit);
  outcome.timed_out = !collect(out.reader.number(), err.reader.number(), deadline, outcome);
  if (outcome.timed_out) kill(*child, SIGKILL);

  int status = 0;
  rusage usage{};
  while (wait4(*child, &status, 0, &usage) < 0 && errno == EINTR) continue;
  outcome.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  outcome.cpu_seconds = seconds(usage.ru_utime) + seconds(usage.ru_stime);
  outcome.peak_kilobytes = usage.ru_maxrss;
  return outcome;
}

}  // namespace rootwalk::driver
