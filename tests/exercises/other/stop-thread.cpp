// A thread changes its mark outside the lock, and tries again until it finds the flag down. The
// asker waits for the others from last to first.
#include <mutex>

#include "runtime/steps/stop_thread.h"

using namespace rootwalk::steps;

static void pass_the_gate(Thread& self) {
  for (self.mark_running(); self.is_flag_raised(); self.mark_running()) {
    self.mark_stopped();
    const std::lock_guard wait(self);
  }
}

Protocol rootwalk::steps::stopping_protocol() {
  return {.answer_poll = pass_the_gate,
          .step_out = [](Thread& self) { self.mark_stopped(); },
          .step_in = pass_the_gate,
          .stop_others =
              [](Asker& self) {
                self.raise_flag();
                for (std::size_t other = self.thread_count(); other-- > 0;) {
                  if (other != self.own_number()) self.wait_until_stopped(other);
                }
              },
          .resume_others = [](Asker& self) { self.lower_flag(); }};
}
