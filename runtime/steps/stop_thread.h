// Step: the protocol by which one thread, the *asker*, stops all the others for a collection.
//
// The threads share a *flag*, which every poll tests; a *mark* for each thread, which says whether
// it is stopped; and one *lock*. The runtime takes that lock for the asker, and has it held from
// before `stop_others` until after `resume_others`. While a thread waits to become the asker, the
// runtime marks it as stopped.
//
//     asker     -- stop_others ................| collects |-- resume_others --
//     spinner   ------------ answer_poll ..................................... --
//     reader    -- step_out == in read() ==========  step_in ................. --
//
// A thread is *in compiled code* (--), in *foreign code* (==), or in one of your five functions.
// Only in compiled code does it touch the heap. There it tests the flag again and again. In foreign
// code it tests nothing, and may stay for ever.
#pragma once

#include <cstddef>

namespace rootwalk::steps {

// What any thread may do. Each of these happens all at once, but between two of them the other
// threads may do any amount.
class Thread {
 public:
  virtual void mark_stopped() = 0;  // Its own mark.
  virtual void mark_running() = 0;
  virtual bool is_flag_raised() = 0;
  virtual void lock() = 0;  // Waits until nobody has the lock. It leaves the mark alone.
  virtual void unlock() = 0;

 protected:
  ~Thread() = default;
};

// What only the asker may do.
class Asker {
 public:
  // The threads are numbered from 0. None comes or goes while the asker has the lock.
  virtual std::size_t thread_count() const = 0;
  virtual std::size_t own_number() const = 0;

  virtual void raise_flag() = 0;
  virtual void lower_flag() = 0;
  virtual void wait_until_stopped(std::size_t thread) = 0;  // Until it sees that mark.

 protected:
  ~Asker() = default;
};

// However the threads' actions are interleaved:
//
// - From the return of `stop_others` until the call of `resume_others`, no other thread is in
//   compiled code.
// - Every call of these functions returns, even if the threads in foreign code never come back.
// - The first three return without the lock, and `resume_others` with the flag lowered.
//
// At first the flag is lowered, and every thread is in compiled code and marked as running.
//
// The grader runs each function many times, and cuts it short with an exception, which you must let
// through. So keep nothing in static variables. And wait only by `lock` and `wait_until_stopped`,
// never by going round a loop until something changes.
struct Protocol {
  // A poll has found the flag raised, though it may have been lowered since.
  void (*answer_poll)(Thread& self) = nullptr;
  void (*step_out)(Thread& self) = nullptr;  // On the way from compiled code to foreign code.
  void (*step_in)(Thread& self) = nullptr;   // On the way back.
  void (*stop_others)(Asker& self) = nullptr;
  void (*resume_others)(Asker& self) = nullptr;
};

Protocol stopping_protocol();

using StoppingProtocol = decltype(&stopping_protocol);

}  // namespace rootwalk::steps
