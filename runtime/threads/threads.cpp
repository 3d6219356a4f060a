// A thread's life as the runtime sees it: its arrival, its polls, its turns and its end.
#include "runtime/threads/threads.h"

#include <atomic>
#include <mutex>
#include <utility>

#include "runtime/code/modules.h"
#include "runtime/handlers.h"
#include "runtime/report/report.h"
#include "runtime/rootwalk.h"

// A program with a collector of its own may define this, and rw_safepoint, and still use the rest.
[[gnu::weak]] volatile std::uint8_t rw_poll_requested = 0;

// Stubs of doors.S.
extern "C" void rootwalk_poll_slowly();
extern "C" void rootwalk_before_fork();

namespace rootwalk::runtime {

// These are null in a program that links only the root walk.
// NOLINTBEGIN(readability-redundant-declaration)
[[gnu::weak]] void start_in_this_thread();
[[gnu::weak]] void end_in_this_thread();
[[gnu::weak]] void retire_buffer(Thread& thread);
[[gnu::weak]] void poll_heap(Registers& registers);
// NOLINTEND(readability-redundant-declaration)

[[gnu::tls_model("initial-exec")]] constinit thread_local Thread this_thread;

namespace {

using State = Handshake::State;

// ---- Arriving and ending ----

// The C library calls this key's destructor as a thread ends, however it does so.
constinit pthread_key_t end_key = 0;
constinit std::atomic<ThreadNumber> thread_count = 0;

void end_thread(void* round) {
  // The program's own destructors may still use the heap, so this one asks to be called again.
  if (round == &this_thread) {
    pthread_setspecific(end_key, &end_key);
    return;
  }
  enter_program();
  this_thread.stand_at({});
  handshake().lock(this_thread);
  {
    const Exclusive exclusive;
    if (&retire_buffer) retire_buffer(this_thread);
    forget_suspension_of(this_thread.stack);
    announce(ThreadEnded{this_thread.number});
  }
  handshake().unlock_and_leave(this_thread);
  if (&end_in_this_thread) end_in_this_thread();
}

void start_process() {
#ifdef ROOTWALK_CAN_RUN
  if (&start_in_this_thread || is_hosted()) return;
  find_stack_base();
  adopt_options(options_from_environment());
#endif
}

void add_this_thread() {
  prepare_for_threads();
  Thread& self = this_thread;
  self.stack.owner = pthread_self();
  self.thread_pointer = the_system().thread_pointer();
  pthread_setspecific(end_key, &self);
  handshake().lock(self);
  {
    const Exclusive exclusive;
    if (self.number == 0) self.number = take_thread_number();
    if (&start_in_this_thread) start_in_this_thread();
    if (self.number != 1 && is_watched()) {
      refresh_modules();
      announce(ThreadStarted{self.number, find_instruction(self.stack.start_function)});
    }
  }
  handshake().unlock(self);
}

// ---- Forking ----
//
// The child of a `fork` has only the thread that called it. The others are stopped meanwhile, so
// that none leaves half an object behind, or a lock of ours that nobody will release.

struct Fork {
  explicit Fork(Registers& registers) : turn(&registers) {}
  Turn turn;
  StoppedWorld world;
};
constinit thread_local Fork* fork_in_progress = nullptr;

void after_fork() { delete std::exchange(fork_in_progress, nullptr); }

[[maybe_unused]] void after_fork_in_child() {
  if (!fork_in_progress) return;
  for (Thread* thread : fork_in_progress->world.threads()) {
    if (&retire_buffer) retire_buffer(*thread);
    if (thread != &this_thread) forget_suspension_of(thread->stack);
  }
  handshake().forget_others(this_thread);
  after_fork();
}

}  // namespace

extern "C" void rootwalk_on_fork(Registers& registers) {
  if (thread_count > (this_thread.number == 0 ? 0 : 1)) fork_in_progress = new Fork(registers);
}

Handshake& handshake() {
  static Handshake& instance = *new Handshake(rw_poll_requested, hooks().protocol);
  return instance;
}

void prepare_for_threads() {
  static constinit std::once_flag once;
  std::call_once(once, [] {
    start_process();
    pthread_key_create(&end_key, end_thread);
#ifdef ROOTWALK_CAN_RUN
    // The earliest handler runs last before the fork, and first after it.
    pthread_atfork(rootwalk_before_fork, after_fork, after_fork_in_child);
#endif
  });
}

ThreadNumber take_thread_number() { return ++thread_count; }

// ---- Entering the runtime ----

void enter_program() {
  switch (this_thread.state.load()) {
    case State::Absent: return add_this_thread();
    case State::Stopped: return handshake().step_in(this_thread);
    case State::Running:
    case State::Busy: return;
  }
}

bool is_in_signal_handler() { return the_system().is_in_signal_handler(); }

bool has_signal_frame(Registers& registers) {
  const Exclusive exclusive;
  Frame frame(registers, this_thread.stack);
  while (!frame.is_first() && frame.can_step()) frame.step_to_caller();
  return frame.site().unwinding == Unwinding::SignalHandler;
}

Turn::Turn(Registers* registers, StoppedAt place) {
  Thread& self = this_thread;
  if (self.state == State::Busy || self.buffer.is_in_use() || Exclusive::is_held()) {
    if (is_in_signal_handler()) stop_on_allocating_handler();
    stop(StopStatus::Misuse,
         "a collection was asked for while the roots were being updated; `move` must return, and "
         "must not collect");
  }
  enter_program();
  self.stand_at({registers, place});
  handshake().lock(self);
}

Turn::~Turn() { handshake().unlock(this_thread); }

// ---- Polls ----

bool needs_slow_poll() {
  const bool is_running = this_thread.state.load(std::memory_order_relaxed) == State::Running;
  return !is_running || rw_poll_requested != 0;
}

#ifdef ROOTWALK_CAN_RUN
// A function that foreign code may call begins with this, whatever the flag says.
extern "C" [[gnu::weak, gnu::visibility("default")]] void rw_safepoint() {
  // This is compiled as a jump, so the stub sees the program as its caller.
  if (needs_slow_poll()) rootwalk_poll_slowly();
}
#endif

extern "C" void rootwalk_on_safepoint(Registers& registers) {
  // A signal handler has polls like any function. It must not wait for a lock that the code which
  // it interrupted holds, nor make a blocked thread count as running.
  Thread& self = this_thread;
  if (self.state == State::Busy || self.buffer.is_in_use() || Exclusive::is_held()) return;
  if (self.state != State::Running) {
    if (is_in_signal_handler()) return;
    enter_program();
  }
  if (handshake().is_asking()) {
    self.stand_at({&registers, StoppedAt::Poll});
    handshake().answer_poll(self);
  }
  if (&poll_heap) return poll_heap(registers);
  __atomic_fetch_and(&rw_poll_requested, Handshake::asking_bit, __ATOMIC_RELAXED);
}

}  // namespace rootwalk::runtime
