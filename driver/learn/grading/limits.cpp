#include "driver/learn/grading/limits.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <cstring>

namespace rootwalk::driver::learn {
namespace {

// A trial takes milliseconds.
constexpr int most_processor_seconds = 3;
constexpr int most_megabytes = 1024;

// The statuses with which the child ends itself.
constexpr int out_of_stack = 123;
constexpr int out_of_time = 124;
constexpr int out_of_memory = 125;

// The addresses into which the stack may grow, and a little more. A signal handler reads these.
std::uintptr_t stack_top = 0;
std::uintptr_t stack_reach = 0;

void check_usage(int /*signal*/) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  if (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec >= most_processor_seconds) _exit(out_of_time);
  if (usage.ru_maxrss / 1024 >= most_megabytes) _exit(out_of_memory);
}

void limit_time_and_memory() {
  struct sigaction action{};
  action.sa_handler = check_usage;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  sigaction(SIGPROF, &action, nullptr);
  constexpr itimerval every_50_ms{{0, 50'000}, {0, 50'000}};
  setitimer(ITIMER_PROF, &every_50_ms, nullptr);
}

// The stack grows on demand, so an access within its reach faults only if it can grow no more.
void check_fault(int signal, siginfo_t* fault, void* /*context*/) {
  const auto address = reinterpret_cast<std::uintptr_t>(fault->si_addr);
  if (stack_top - address < stack_reach) _exit(out_of_stack);
  std::raise(signal);  // The handler was for one use only, so this is an ordinary crash.
}

// This also displaces a sanitizer's handler, which would make a crash look like an exit.
void notice_stack_overflow() {
  constexpr std::uintptr_t largest_frame = 1 << 20;
  rlimit stack_limit{};
  getrlimit(RLIMIT_STACK, &stack_limit);
  stack_top = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  stack_reach = stack_limit.rlim_cur == RLIM_INFINITY ? 0 : stack_limit.rlim_cur + largest_frame;

  static std::array<char, 1 << 16> room_for_handlers;
  stack_t spare_stack{};
  spare_stack.ss_sp = room_for_handlers.data();
  spare_stack.ss_size = room_for_handlers.size();
  sigaltstack(&spare_stack, nullptr);

  struct sigaction action{};
  action.sa_sigaction = check_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
  sigaction(SIGSEGV, &action, nullptr);
}

}  // namespace

void limit_this_process() {
  notice_stack_overflow();
  limit_time_and_memory();
  constexpr rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
}

std::optional<std::string> describe_forced_end(const Outcome& outcome) {
  if (outcome.timed_out || outcome.status == out_of_time) {
    return fmt::format("it had not finished after {} seconds; is there an endless loop?",
                       outcome.timed_out ? trial_limits.seconds : most_processor_seconds);
  }
  if (outcome.status == out_of_memory) {
    return fmt::format("it took over {} MB of memory; is there an endless loop?", most_megabytes);
  }
  if (outcome.status == out_of_stack) {
    return "it ran out of stack; does a recursion follow a cycle, such as a loop's phis, for ever?";
  }
  if (outcome.status > killed_by_signal) {
    return fmt::format("it crashed ({})", strsignal(outcome.status - killed_by_signal));
  }
  return std::nullopt;
}

bool was_too_costly(const Outcome& outcome) {
  return outcome.timed_out || outcome.status == out_of_time || outcome.status == out_of_memory;
}

}  // namespace rootwalk::driver::learn
