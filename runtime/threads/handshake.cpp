#include "runtime/threads/handshake.h"

#include <algorithm>
#include <thread>

namespace rootwalk::runtime {
namespace {

// Most waits are over sooner than a sleeping thread can be woken. So a waiter first only offers its
// processor to others, this many times.
constexpr int brief_wait = 400;
constexpr auto nap = std::chrono::microseconds(100);

}  // namespace

// ---- Answering ----

void Handshake::step_out(Member& self) {
  if (is_asking_) self.answered_at = Clock::now().time_since_epoch().count();
  self.state.store(State::Stopped, std::memory_order_release);
}

// This thread writes its state and then reads the flag. The asker writes the flag and then reads
// the states. Both are sequentially consistent, so at least one of the two sees the other's write:
// either this thread waits for the collection, or the collection waits for this thread.
void Handshake::step_in(Member& self) {
  self.state = State::Busy;
  if (is_asking_) {
    lock(self);
    lock_.unlock();
  }
  self.state.store(State::Running, std::memory_order_release);
}

void Handshake::lock(Member& self) {
  const bool is_new = self.state == State::Absent;
  step_out(self);
  // The lock is not fair. A thread that collects again and again would get it back every time, and
  // those that it had stopped would never run.
  while (waiting_ > 0 && turns_ < self.next_turn) std::this_thread::yield();
  if (!lock_.try_lock()) {
    ++waiting_;
    int tries = 0;
    for (; tries < brief_wait && !lock_.try_lock(); ++tries) std::this_thread::yield();
    if (tries == brief_wait) lock_.lock();
    --waiting_;
  }
  turns_.store(turns_ + 1, std::memory_order_relaxed);
  self.state.store(State::Busy, std::memory_order_relaxed);
  if (is_new) members_.push_back(&self);
}

void Handshake::unlock(Member& self) {
  lock_.unlock();
  self.state.store(State::Running, std::memory_order_release);
}

void Handshake::unlock_and_leave(Member& self) {
  std::erase(members_, &self);
  lock_.unlock();
  self.state = State::Absent;
}

void Handshake::let_others_have_lock(Member& self) {
  lock_.unlock();
  lock(self);
}

// ---- Asking ----

Handshake::Member* Handshake::stop_others(const Member& self, Clock::duration patience) {
  if (members_.size() == 1) return nullptr;
  asked_at_ = Clock::now();
  is_asking_ = true;
  int tries = 0;
  for (Member* member : members_) {
    // One that steps in after this test sees the flag, and goes no further than the lock.
    while (member != &self && member->state != State::Stopped) {
      __atomic_fetch_or(&poll_flag_, asking_bit, __ATOMIC_SEQ_CST);
      if (tries < brief_wait) {
        ++tries;
        std::this_thread::yield();
        continue;
      }
      // The clock also runs while a debugger holds the whole process, so a long nap counts as
      // short.
      const Clock::time_point before = Clock::now();
      std::this_thread::sleep_for(nap);
      patience -= std::min<Clock::duration>(Clock::now() - before, 100 * nap);
      if (patience < Clock::duration::zero()) return member;
    }
  }
  return nullptr;
}

void Handshake::release_others(Member& self) {
  if (!is_asking_) return;
  __atomic_fetch_and(&poll_flag_, ~asking_bit, __ATOMIC_SEQ_CST);
  is_asking_ = false;
  self.next_turn = turns_ + waiting_;
}

Clock::duration Handshake::time_to_safepoint(const Member& member) const {
  const Clock::time_point answered_at{Clock::duration(member.answered_at)};
  return std::max(answered_at - asked_at_, Clock::duration::zero());
}

void Handshake::forget_others(Member& self) {
  members_ = {&self};
  waiting_ = 0;
}

}  // namespace rootwalk::runtime
