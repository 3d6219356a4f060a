// The program's threads, and the stopping of them all for a collection.
//
// The runtime learns of a thread when the thread is started (linux/thread_calls.cpp), or else when
// it first calls the runtime, and forgets it when it ends. Whatever a thread does to the heap
// beyond its own buffer, it does in a Turn. To collect, it also makes a StoppedWorld:
//
//     const Turn turn(registers);   // Another thread may collect while this waits.
//     StoppedWorld world;           // From here on, no other thread runs compiled code.
//     world.visit_roots(walk);
#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "runtime/events.h"
#include "runtime/process.h"
#include "runtime/stack/roots.h"
#include "runtime/stack/walk.h"
#include "runtime/threads/handshake.h"

namespace rootwalk::runtime {

// The part of the heap that a thread may hand out with no lock; see heap/heap.cpp.
struct Buffer {
  Address top = 0;
  Address limit = 0;
  Address begin = 0;

  // The top is past the limit only in the middle of an allocation or a collection.
  bool is_in_use() const { return top > limit; }
};

// Where the walk of a stopped thread starts.
struct Safepoint {
  Registers* registers = nullptr;  // Null if the thread has no frames of the program.
  StoppedAt place = StoppedAt::Runtime;
};

struct Thread : Handshake::Member {
  Buffer buffer;
  Safepoint safepoint;
  ThreadStack stack;
  ThreadNumber number = 0;
  bool has_made_foreign_call = false;
  bool has_thrown = false;
  Address payload = 0;
  std::array<Address, 8> joined{};  // The results of the last threads that it has joined.
  std::size_t join_count = 0;
  Address thread_pointer = 0;  // Its thread-local variables lie at fixed distances from this.

  // It is marked as busy first, so that the polls of a signal handler leave `safepoint` alone.
  void stand_at(Safepoint point) {
    state.store(Handshake::State::Busy, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    safepoint = point;
  }
};

[[gnu::tls_model("initial-exec")]] extern constinit thread_local Thread this_thread;

Handshake& handshake();

// ---- Coming and going (threads.cpp) ----

// What the process needs once. It is done as early as can be, and at the latest for the first
// thread.
void prepare_for_threads();

ThreadNumber take_thread_number();

// Makes this thread count as running compiled code: it may be unknown so far, or in a foreign call
// that has called back. Waits for the end of any collection.
void enter_program();

// Whether a signal has interrupted this thread. It is slow, and takes no lock.
bool is_in_signal_handler();

// The same by the collector's walk, which is quicker, and takes an Exclusive.
bool has_signal_frame(Registers& registers);

// While one exists, this thread holds the handshake's lock.
class Turn {
 public:
  explicit Turn(Registers* registers, StoppedAt place = StoppedAt::Runtime);
  ~Turn();
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
};

// ---- Stopping them all (world.cpp) ----

// A word that code without stack maps is using. If it points into an object, that must not move.
struct PinRequest {
  Address address = 0;
  Pin reason = Pin::Argument;
  ThreadNumber thread = 0;
  const Registers* call = nullptr;  // For an Argument.
};

class StoppedWorld {
 public:
  // Call it in a Turn. It stops the run if some thread takes too long.
  StoppedWorld();
  ~StoppedWorld();
  StoppedWorld(const StoppedWorld&) = delete;
  StoppedWorld& operator=(const StoppedWorld&) = delete;

  std::span<Thread* const> threads() const { return threads_; }
  std::span<const PinRequest> pins() const { return pins_; }
  Clock::duration longest_time_to_safepoint() const;
  void announce_handshake() const;

  void visit_stacks(RootWalk& walk) const;
  // Each thread's exception payload, and those of its variables whose values are wanted, if any.
  void visit_thread_locals(RootWalk& walk, bool (*is_wanted)(Address value)) const;

 private:
  // Returns a thread that has stopped in a signal handler, if there is one.
  const Thread* try_to_stop();

  Undisturbed undisturbed_;
  std::optional<Exclusive> exclusive_;
  std::vector<Thread*> threads_;  // By number.
  std::vector<PinRequest> pins_;
};

// ---- Foreign calls (foreign.cpp) ----

// `call` is what the trampoline has saved.
CodePoint find_callee(const Registers& call);
void pin_arguments(const Registers& call, ThreadNumber thread, std::vector<PinRequest>& pins);
// The same if this frame is the trampoline's, as it is below a callback.
void pin_arguments(const Frame& frame, ThreadNumber thread, std::vector<PinRequest>& pins);

// ---- Suspended stacks (coroutines.cpp) ----

bool has_suspended_stacks();
bool is_suspended(ThreadStack& stack);
void visit_suspended_stacks(RootWalk& walk);
void forget_suspension_of(ThreadStack& stack);

// ---- What the heap does for threads, if the program links it ----

void start_in_this_thread();
void end_in_this_thread();
void retire_buffer(Thread& thread);
void poll_heap(Registers& registers);

}  // namespace rootwalk::runtime
