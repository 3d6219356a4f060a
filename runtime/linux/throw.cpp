// rw_throw and rw_catch, on the system's unwinder.
//
// The unwinder restores callee-saved registers from the same slots that the collector rewrites, so
// a landing pad sees current roots with no help from us. To C++ our exceptions are *foreign*: a
// `catch ptr null` takes them, and nothing has to be called to finish with one.
#include <pthread.h>
#include <unwind.h>

#include <deque>
#include <vector>

#include "runtime/handlers.h"
#include "runtime/process.h"
#include "runtime/rootwalk.h"

namespace rootwalk::runtime {
namespace {

[[gnu::used]] constexpr auto link_the_start = &start_runtime;  // See process.h.

constexpr std::uint64_t exception_class = 0x524F4F5457414C4B;  // "ROOTWALK"

// The unwinder keeps its state in an exception object, and a cleanup may throw and catch while
// another exception waits for its `resume`, so one object isn't enough. Nobody tells us when one is
// finished. But each notes the frame that will catch it, and it is certainly finished once a later
// exception has been aimed at that frame or beyond.
class Exceptions {
 public:
  _Unwind_Exception* take() {
    reclaim();
    if (free_.empty()) free_.push_back(&storage_.emplace_back());
    _Unwind_Exception* exception = unfinished_.emplace_back(free_.back());
    free_.pop_back();
    *exception = {.exception_class = exception_class};
    return exception;
  }

 private:
  // The unwinder keeps this in a field of its own, as that frame's stack pointer.
  static Address catching_frame(const _Unwind_Exception* exception) { return exception->private_2; }

  void reclaim() {
    while (unfinished_.size() >= 2) {
      const auto earlier = unfinished_.end() - 2;
      if (catching_frame(*earlier) > catching_frame(unfinished_.back())) break;
      free_.push_back(*earlier);
      unfinished_.erase(earlier);
    }
  }

  std::deque<_Unwind_Exception> storage_;
  std::vector<_Unwind_Exception*> unfinished_;  // Oldest first.
  std::vector<_Unwind_Exception*> free_;
};

// Each thread has its own, until it ends. A `thread_local` object would be destroyed before the
// program's destructors and `atexit` handlers run, and those may throw.
Exceptions& own_exceptions() {
  static const pthread_key_t key = [] {
    pthread_key_t made = 0;
    pthread_key_create(&made,
                       [](void* exceptions) { delete static_cast<Exceptions*>(exceptions); });
    return made;
  }();
  if (!pthread_getspecific(key)) pthread_setspecific(key, new Exceptions);
  return *static_cast<Exceptions*>(pthread_getspecific(key));
}

}  // namespace

extern "C" void rootwalk_on_throw(Registers& registers) {
  begin_throw(registers);
  _Unwind_RaiseException(own_exceptions().take());
  stop_on_uncaught_throw(registers);
}

extern "C" [[gnu::visibility("default")]] void* rw_catch() {
  const auto return_address = reinterpret_cast<Address>(__builtin_return_address(0));
  return reinterpret_cast<void*>(catch_payload(return_address));
}

}  // namespace rootwalk::runtime
