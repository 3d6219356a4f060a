// The handshake: how one thread stops all the others, each at a safepoint.
//
// A thread can't be stopped just anywhere, because only a safepoint has a stack map record. So the
// collector *asks*, by raising the flag that every poll tests, and waits until each has answered.
//
//     asker     -- lock, raise the flag ..........| collect |-- lower it, unlock --
//     spinner   ---------------- poll: lock ............................... unlock --
//     reader    -- step out ...... read() returns: step in .........................
//
// There is one lock, and the asker holds it throughout. So to wait for the end of a collection is
// just to wait for that lock. A thread that is about to block in `read` can't answer later, so it
// answers in advance: it *steps out*, and counts as stopped until it steps in again.
//
// Who does what, in which order, is a step (steps/stop_thread.h). This file makes its flag, marks
// and lock out of real atomics, and adds fairness and a limit to the asker's patience. It knows
// nothing of stacks or objects, and is tested alone, under ThreadSanitizer.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/steps/stop_thread.h"

namespace rootwalk::runtime {

using Clock = std::chrono::steady_clock;

class Handshake {
 public:
  enum class State : std::uint8_t {
    Absent,   // It has not joined, or has left.
    Running,  // It may touch the heap at any moment.
    Busy,     // The same, but it is in the middle of this protocol, or holds the lock.
    Stopped,  // Its frames stand still, and another thread may rewrite them.
  };

  struct Member {
    std::atomic<State> state = State::Absent;
    std::atomic<Clock::rep> answered_at = 0;
    std::uint64_t next_turn = 0;  // It takes the lock again only after others have had so many.
  };

  // The other bits of the poll's flag are left as they are.
  static constexpr std::uint8_t asking_bit = 4;
  Handshake(volatile std::uint8_t& poll_flag, const steps::Protocol& protocol)
      : poll_flag_(poll_flag), protocol_(protocol) {}

  // A thread counts as stopped while it waits for the lock. An absent one joins.
  void lock(Member& self);
  void unlock(Member& self);
  void unlock_and_leave(Member& self);
  void let_others_have_lock(Member& self);

  // What a poll does when it finds the flag raised, and a foreign call before and after.
  void answer_poll(Member& self);
  void step_out(Member& self);
  void step_in(Member& self);
  bool is_asking() const { return is_asking_; }

  // These are for the holder of the lock. `stop_others` returns null once all have stopped, or else
  // one that has not, when its patience is at an end.
  Member* stop_others(const Member& self, Clock::duration patience);
  void release_others(Member& self);
  std::span<Member* const> members() const { return members_; }
  Clock::duration time_to_safepoint(const Member& member) const;
  void forget_others(Member& self);  // In the child of a `fork`.

 private:
  class AnyThread;
  class AskingThread;

  volatile std::uint8_t& poll_flag_;
  const steps::Protocol& protocol_;
  // A program may write the poll's flag too, so that is only a hint to look here.
  std::atomic<bool> is_asking_ = false;
  std::atomic<std::uint32_t> waiting_ = 0;  // For the lock.
  std::atomic<std::uint64_t> turns_ = 0;    // How often it has been taken.

  std::mutex lock_;  // It guards what follows.
  std::vector<Member*> members_;
  Clock::time_point asked_at_;
};

}  // namespace rootwalk::runtime
