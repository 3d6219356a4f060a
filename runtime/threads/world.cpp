// Stopping the world: the handshake, made safe for signal handlers and for a thread that never
// answers, and then the roots that belong to each thread.
#include "runtime/threads/threads.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <string>
#include <thread>

#include "runtime/code/modules.h"
#include "runtime/report/report.h"

namespace rootwalk::runtime {
namespace {

// ---- A thread that doesn't answer ----
//
// Only the thread itself can unwind its stack while it runs. So it is sent a signal, and its
// handler makes the report.

constinit std::atomic<ThreadNumber> asker = 0;
constinit std::atomic<bool> was_in_handler = false;

[[noreturn]] void stop_on_straggler(ThreadNumber thread, const char* whereabouts,
                                    bool is_this_thread) {
  const std::string problem = formatted(
      "thread %u has reached no safepoint in the %s since thread %u asked it to; %s", thread,
      counted(options().safepoint_seconds, "second").c_str(), asker.load(), whereabouts);
  const char* notes =
      "note: a loop has polls only outside leaves, in a module that starts threads or is given "
      "--threads\n"
      "note: a call that blocks must be a GC transition; a call through a pointer is none, nor is "
      "one of vfprintf or of a function that rootwalk doesn't know, so use rw_call_blocking\n"
      "note: ROOTWALK_SAFEPOINT_SECONDS sets how long to wait, and 0 is for ever\n";
  if (is_this_thread) stop(StopStatus::Misuse, problem, notes);
  stop_with_no_stack(StopStatus::Misuse, problem, notes);
}

void report_own_place(int /*signal*/) {
  const std::vector<StackFrame> stack = take_backtrace();
  const bool is_in_call = stack.empty() || stack.front().point.is_return_address;
  const char* whereabouts = is_in_call ? "it is in a call of foreign code that is no GC transition"
                                       : "it is running code that has no polls";
  if (was_in_handler) whereabouts = "it is in a signal handler, where it can't be stopped";
  stop_on_straggler(this_thread.number, whereabouts, /*is_this_thread=*/true);
}

[[noreturn]] void report_straggler(const Thread& thread) {
  asker = this_thread.number;
  // A thread that blocks the signals which it doesn't expect may still have left this one.
  std::signal(SIGTRAP, report_own_place);
  pthread_kill(thread.stack.owner, SIGTRAP);
  std::this_thread::sleep_for(std::chrono::seconds(2));
  std::string whereabouts = "it blocks signals, and so can't be asked where it is";
  if (thread.stack.start_function != 0) {
    whereabouts +=
        ", but it began in " + name_function(find_instruction(thread.stack.start_function));
  }
  stop_on_straggler(thread.number, whereabouts.c_str(), /*is_this_thread=*/false);
}

Clock::duration patience() {
  const std::uint32_t seconds = options().safepoint_seconds;
  return seconds == 0 ? Clock::duration::max() : std::chrono::seconds(seconds);
}

// ---- A first look at the stacks ----

// Adds what the thread's foreign calls pin. Returns false if it is in a signal handler.
bool survey(Thread& thread, std::vector<PinRequest>& pins) {
  const auto [registers, place] = thread.safepoint;
  if (!registers) return true;
  if (place == StoppedAt::ForeignCall) pin_arguments(*registers, thread.number, pins);
  Frame frame(*registers, thread.stack);
  for (; !frame.is_first() && frame.can_step(); frame.step_to_caller()) {
    pin_arguments(frame, thread.number, pins);
  }
  return frame.site().unwinding != Unwinding::SignalHandler;
}

CodePoint innermost_call_of_program(Thread& thread) {
  Frame frame(*thread.safepoint.registers, thread.stack);
  const CodePoint innermost = frame.site().point;
  while (!frame.site().point.in_program) {
    if (frame.is_first() || !frame.can_step()) return innermost;
    frame.step_to_caller();
  }
  return frame.site().point;
}

}  // namespace

// A thread that stopped in a signal handler was interrupted where it has no stack map record. It is
// let go, to leave the handler, and all are asked again.
StoppedWorld::StoppedWorld() {
  constexpr auto pause = std::chrono::microseconds(100);
  Clock::duration waited{};
  while (const Thread* interrupted = try_to_stop()) {
    exclusive_.reset();
    handshake().release_others(this_thread);
    std::this_thread::sleep_for(pause);
    waited += pause;
    was_in_handler = waited > patience();
    if (was_in_handler) report_straggler(*interrupted);
    handshake().let_others_have_lock(this_thread);
  }
}

const Thread* StoppedWorld::try_to_stop() {
  if (Handshake::Member* late = handshake().stop_others(this_thread, patience())) {
    report_straggler(*static_cast<Thread*>(late));
  }
  exclusive_.emplace();
  threads_.clear();
  for (Handshake::Member* member : handshake().members()) {
    threads_.push_back(static_cast<Thread*>(member));
  }
  std::ranges::sort(threads_, {}, &Thread::number);

  pins_.clear();
  the_system().pin_words_of_threads(pins_);
  for (Thread* thread : threads_) {
    for (const Address result : thread->joined) {
      if (result != 0) pins_.push_back({result, Pin::Joined, thread->number});
    }
    // If this thread is in a handler itself, the walk will say so.
    if (thread == &this_thread && !thread->has_made_foreign_call) continue;
    if (!survey(*thread, pins_) && thread != &this_thread) return thread;
  }
  return nullptr;
}

StoppedWorld::~StoppedWorld() { handshake().release_others(this_thread); }

Clock::duration StoppedWorld::longest_time_to_safepoint() const {
  Clock::duration longest{};
  for (const Thread* thread : threads_) {
    if (thread != &this_thread) longest = std::max(longest, handshake().time_to_safepoint(*thread));
  }
  return longest;
}

void StoppedWorld::announce_handshake() const {
  if (!is_watched() || threads_.size() == 1) return;
  std::vector<ThreadStopped> stops;
  for (Thread* thread : threads_) {
    const auto [registers, place] = thread->safepoint;
    if (!registers) continue;  // It is ending.
    ThreadStopped& stopped = stops.emplace_back(
        ThreadStopped{thread->number, StoppedAt::Asking, innermost_call_of_program(*thread)});
    if (thread == &this_thread) continue;
    stopped.place = place;
    stopped.nanoseconds = std::chrono::nanoseconds(handshake().time_to_safepoint(*thread)).count();
    if (place == StoppedAt::ForeignCall) stopped.callee = find_callee(*registers);
  }
  if (stops.size() > 1) announce(WorldStopped{stops});
}

void StoppedWorld::visit_stacks(RootWalk& walk) const {
  const auto has_frames = [](const Thread* thread) {
    return thread->safepoint.registers != nullptr;
  };
  const bool has_several =
      std::ranges::count_if(threads_, has_frames) > 1 || has_suspended_stacks();
  for (Thread* thread : threads_) {
    if (!has_frames(thread)) continue;
    if (has_several) announce(StackVisited{thread->number});
    thread->stack.may_end_in_coroutine = is_suspended(thread->stack);
    walk.visit_stack(*thread->safepoint.registers, thread->stack);
  }
  visit_suspended_stacks(walk);
  walk.end_stacks();
}

void StoppedWorld::visit_thread_locals(RootWalk& walk, bool (*is_wanted)(Address value)) const {
  for (Thread* thread : threads_) {
    if (thread->has_thrown) {
      const LoneRoot payload{
          .slot = &thread->payload, .kind = RootKind::Payload, .thread = thread->number};
      walk.visit({&payload, 1});
    }
    if (!is_wanted) continue;
    const LoneRoot model{
        .kind = RootKind::ThreadLocal, .holder = thread->thread_pointer, .thread = thread->number};
    walk.visit_runs(thread_local_roots(), model, is_wanted);
  }
}

}  // namespace rootwalk::runtime
