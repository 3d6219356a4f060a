#include "runtime/steps/stop_thread.h"

namespace rootwalk::steps {
namespace {

// The asker holds the lock throughout, so to wait for the end of a collection is just to wait for
// the lock. The mark is changed back under the lock, where no collection can be going on.
void answer_poll(Thread& self) {
  self.mark_stopped();
  self.lock();
  self.mark_running();
  self.unlock();
}

// A thread that is about to block in `read` can't answer later, so it answers in advance.
void step_out(Thread& self) { self.mark_stopped(); }

// This thread writes its mark and then reads the flag. The asker writes the flag and then reads the
// marks. So at least one of the two sees the other's write: either this thread waits for the
// collection, or the collection waits for this thread.
void step_in(Thread& self) {
  self.mark_running();
  if (self.is_flag_raised()) answer_poll(self);
}

// One that steps in after its turn in this loop sees the flag, and goes no further than the lock.
void stop_others(Asker& self) {
  self.raise_flag();
  for (std::size_t thread = 0; thread < self.thread_count(); ++thread) {
    if (thread != self.own_number()) self.wait_until_stopped(thread);
  }
}

void resume_others(Asker& self) { self.lower_flag(); }

}  // namespace

Protocol stopping_protocol() {
  return {answer_poll, step_out, step_in, stop_others, resume_others};
}

}  // namespace rootwalk::steps
