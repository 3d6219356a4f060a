#include "playground/child.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <vector>

#include "system/process.h"

// These two are in child.js.
extern "C" int run_and_undo(const void* task, const void* end_of_memory, int status_of_crash);
extern "C" void note_status(int status);

namespace rootwalk::playground {
namespace {

constexpr int timed_out = system::killed_by_signal + SIGKILL;
constexpr int crashed = system::killed_by_signal + SIGSEGV;

using Clock = std::chrono::steady_clock;
Clock::time_point deadline;
std::vector<void (*)()> exit_handlers;

// Unlike an exception, a trap runs no destructor on its way out, and no `catch` can stop it.
[[noreturn]] void end_child(int status) {
  note_status(status & 0xff);
  __builtin_trap();
}

system::Descriptor open_file(const std::string& path) {
  return system::Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC, 0600));
}

}  // namespace

void end_child_if_late() {
  if (Clock::now() > deadline) end_child(timed_out);
}

// The linker sends the calls of `exit` to `__wrap_exit`, and so on.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

void __wrap__exit(int status) { end_child(status); }
void __wrap__Exit(int status) { end_child(status); }

void __wrap_exit(int status) {
  while (!exit_handlers.empty()) {
    const auto handler = exit_handlers.back();
    exit_handlers.pop_back();
    handler();
  }
  end_child(status);
}

int __wrap_atexit(void (*handler)()) {
  exit_handlers.push_back(handler);
  return 0;
}

// Emscripten's timer would go off only once the job is over.
int __wrap_setitimer(int /*which*/, const void* /*value*/, void* /*old*/) { return 0; }

// Emscripten lacks this one. The runtime would signal only other threads, and there are none.
int __wrap_pthread_kill(pthread_t /*thread*/, int /*signal*/) { return ESRCH; }

void be_child(const std::function<int()>& task) {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  try {
    end_child(task());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    end_child(EXIT_FAILURE);
  }
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace rootwalk::playground

namespace rootwalk::system {

// The engine has no use for its own standard streams, so they are not put back afterwards.
ChildOutcome run_in_child(const ChildTask& task, const ChildLimits& limits) {
  using namespace playground;
  dup2(open_file("/in").number(), STDIN_FILENO);
  dup2(open_file("/out").number(), STDOUT_FILENO);
  dup2(open_file("/err").number(), STDERR_FILENO);
  const Descriptor channel = open_file("/channel");
  const std::function<int()> whole_task = [&] { return task(channel); };
  deadline = Clock::now() + std::chrono::seconds(limits.seconds);

  ChildOutcome outcome;
  outcome.status = run_and_undo(&whole_task, sbrk(0), crashed);
  outcome.timed_out = outcome.status == timed_out && Clock::now() > deadline;
  outcome.out = read_file("/out").substr(0, limits.output_bytes);
  outcome.err = read_file("/err").substr(0, limits.output_bytes);
  outcome.message = read_file("/channel").substr(0, limits.message_bytes);
  return outcome;
}

void Progress::show(const std::string& /*text*/) const {}

}  // namespace rootwalk::system
