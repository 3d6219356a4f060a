// stop-thread (chapter 19). One thread wants to collect, and no other may touch the heap meanwhile.
// Write the five functions that see to that. Read include/runtime/steps/stop_thread.h first.
//
// The grader tries every way in which a few threads can take turns, and shows you a shortest one
// that goes wrong. So its verdict never depends on luck.
#include "runtime/steps/stop_thread.h"

namespace rootwalk::steps {
namespace {

void answer_poll(Thread& self) {}

void step_out(Thread& self) {}

void step_in(Thread& self) {}

void stop_others(Asker& self) {}

void resume_others(Asker& self) {}

}  // namespace

Protocol stopping_protocol() {
  return {answer_poll, step_out, step_in, stop_others, resume_others};
}

}  // namespace rootwalk::steps
