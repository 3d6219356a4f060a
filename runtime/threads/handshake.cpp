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

class Handshake::AnyThread final : public steps::Thread {
 public:
  AnyThread(Handshake& shared, Member& self) : shared_(shared), self_(self) {}

  // An asker that sees this late only waits longer, so it need not be sequentially consistent.
  void mark_stopped() override {
    if (shared_.is_asking_) self_.answered_at = Clock::now().time_since_epoch().count();
    self_.state.store(State::Stopped, std::memory_order_release);
  }

  // These two must be, like the asker's, or the processor may do the read before the write.
  void mark_running() override { self_.state = State::Busy; }
  bool is_flag_raised() override { return shared_.is_asking_; }

  void lock() override {
    // The lock is not fair. A thread that collects again and again would get it back every time,
    // and those that it had stopped would never run.
    while (shared_.waiting_ > 0 && shared_.turns_ < self_.next_turn) std::this_thread::yield();
    if (!shared_.lock_.try_lock()) {
      ++shared_.waiting_;
      int tries = 0;
      for (; tries < brief_wait && !shared_.lock_.try_lock(); ++tries) std::this_thread::yield();
      if (tries == brief_wait) shared_.lock_.lock();
      --shared_.waiting_;
    }
    shared_.turns_.store(shared_.turns_ + 1, std::memory_order_relaxed);
  }
  void unlock() override { shared_.lock_.unlock(); }

 private:
  Handshake& shared_;
  Member& self_;
};

void Handshake::answer_poll(Member& self) {
  AnyThread thread(*this, self);
  protocol_.answer_poll(thread);
  self.state.store(State::Running, std::memory_order_release);
}

void Handshake::step_out(Member& self) {
  AnyThread thread(*this, self);
  protocol_.step_out(thread);
}

void Handshake::step_in(Member& self) {
  AnyThread thread(*this, self);
  protocol_.step_in(thread);
  self.state.store(State::Running, std::memory_order_release);
}

// ---- Taking turns ----

void Handshake::lock(Member& self) {
  const bool is_new = self.state == State::Absent;
  AnyThread thread(*this, self);
  thread.mark_stopped();
  thread.lock();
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

class Handshake::AskingThread final : public steps::Asker {
 public:
  AskingThread(Handshake& shared, const Member& self, Clock::duration patience = {})
      : shared_(shared), self_(self), patience_(patience) {}

  Member* late = nullptr;  // The one that it was waiting for when its patience ended.

  std::size_t thread_count() const override { return shared_.members_.size(); }
  std::size_t own_number() const override {
    return std::ranges::find(shared_.members_, &self_) - shared_.members_.begin();
  }

  void raise_flag() override { shared_.is_asking_ = true; }
  void lower_flag() override {
    __atomic_fetch_and(&shared_.poll_flag_, ~asking_bit, __ATOMIC_SEQ_CST);
    shared_.is_asking_ = false;
  }

  void wait_until_stopped(std::size_t thread) override {
    Member* member = shared_.members_.at(thread);
    while (!late && member->state != State::Stopped) {
      // The program may overwrite the poll's flag, so the bit is set again on every trip.
      if (shared_.is_asking_) __atomic_fetch_or(&shared_.poll_flag_, asking_bit, __ATOMIC_SEQ_CST);
      if (tries_ < brief_wait) {
        ++tries_;
        std::this_thread::yield();
        continue;
      }
      // The clock also runs while a debugger holds the whole process, so a long nap counts as
      // short.
      const Clock::time_point before = Clock::now();
      std::this_thread::sleep_for(nap);
      patience_ -= std::min<Clock::duration>(Clock::now() - before, 100 * nap);
      if (patience_ < Clock::duration::zero()) late = member;
    }
  }

 private:
  Handshake& shared_;
  const Member& self_;
  Clock::duration patience_;
  int tries_ = 0;
};

Handshake::Member* Handshake::stop_others(const Member& self, Clock::duration patience) {
  if (members_.size() == 1) return nullptr;
  asked_at_ = Clock::now();
  AskingThread asker(*this, self, patience);
  protocol_.stop_others(asker);
  return asker.late;
}

void Handshake::release_others(Member& self) {
  if (!is_asking_) return;
  AskingThread asker(*this, self);
  protocol_.resume_others(asker);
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
