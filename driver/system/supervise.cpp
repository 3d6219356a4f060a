#include "driver/system/supervise.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <vector>

#include "driver/system/system_error.h"

namespace rootwalk::driver {
namespace {

using Clock = std::chrono::steady_clock;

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

}  // namespace

Descriptor not_inherited(int number) {
  fcntl(number, F_SETFD, FD_CLOEXEC);
  return Descriptor(number);
}

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw cannot("make a pipe");
  return {not_inherited(ends[0]), not_inherited(ends[1])};
}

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

}  // namespace rootwalk::driver
