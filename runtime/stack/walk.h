// The stack walk: from the call that entered the runtime outwards, one frame at a time.
//
//            |  the caller's frame  |
//   end ->   +----------------------+
//            |  return address      |   finds the caller's record and unwind rule
//            |  saved registers     |   may hold the *caller's* roots
//            |  spill slots, cells  |   hold this frame's roots
//   rsp ->   +----------------------+
//
// The walk itself is the step `walk_stack`. This file gives it the call site for each return
// address, and knows where a real stack ends, and which frames can't be crossed.
#pragma once

#include <pthread.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/events.h"
#include "runtime/format/dwarf.h"
#include "runtime/object.h"
#include "runtime/report/report.h"
#include "runtime/stack/unwind_rule.h"
#include "runtime/steps/walk_stack.h"
#include "runtime/system.h"

// In the thread that started the program, a frame whose stack pointer is here has no caller.
extern "C" rootwalk::runtime::Address rootwalk_stack_base;

// The two halves of our own step, for code that goes from frame to frame with no eye for roots.
namespace rootwalk::steps {
Address end_of(const Frame& frame, const CallSite& site, const Memory& memory);
void step_to_caller(Frame& frame, const CallSite& site, const Memory& memory);
}  // namespace rootwalk::steps

namespace rootwalk::runtime {

// The registers of compiled code at the moment it called the runtime. A stub (stub.inc) saves them
// in this form and loads them back afterwards, so writing here changes the caller's register.
struct Registers {
  // By DWARF number. The stack pointer is the caller's, as it will be after the return.
  std::array<Address, dwarf::return_address + 1> general;
  std::array<std::array<std::byte, 16>, 16> vector;
};

static_assert(sizeof(Registers) == 392, "stub.inc depends on this layout");

// Sets rootwalk_stack_base, in an executable. It is in linux/system.cpp.
void find_stack_base();

static_assert(steps::rsp_number == dwarf::rsp);

// All that a walk needs to know about one return address. A program has few call sites and visits
// them very often, so this is worked out once, and a step is one hash lookup and a few additions.
// Its roots are the record's pairs, each lane of a pair of vectors, and the stack cells.
struct CallSite : steps::CallSite {
  Unwinding unwinding = Unwinding::NoTable;
  std::uint64_t last_collection = 0;  // The latest that found this call on the stack.
  CodePoint point;
  std::optional<std::string> doubt;  // A message, if its record can't be read or believed.
  std::vector<Root> identities;      // Of the roots, without slots and values.

  bool can_step() const { return unwinding == Unwinding::Possible; }

  // A shadow stack needs no unwind tables. So if the program has one, and has no statepoints, a
  // frame without a table hides no roots.
  bool may_end_walk() const;
};

CallSite& call_site_at(Address return_address);

// The stack that the system gave a thread, and what is known of where a walk of it ends.
struct ThreadStack {
  // All addresses, if there is no owner or the system won't say.
  StackBounds bounds();
  bool contains(Address address) { return address >= bounds().begin && address < bounds().end; }

  // The end of the frame of `main` or of the thread's function, above which there is only the code
  // that started it. It is found once. What runs after main has returned is called by `exit`, whose
  // frame ends at the same place.
  Address end_of_program(Registers& registers);

  // Whether it is the frame that the system started the thread with, or a coroutine's first.
  bool is_first(const CallSite& site, Address stack_pointer);
  // Stops the run. Going on quietly would lose this frame's roots, or every root beyond.
  [[noreturn]] void stop_unwalkable(const CallSite& site, Address stack_pointer);

  pthread_t owner{};
  Address start_function = 0;
  // Whether the frames that a walk would miss by ending on another stack are visited some other
  // way.
  bool may_end_in_coroutine = false;
  StackBounds known_bounds;
  Address known_end = 0;
};

// One frame with its call site. `step_to_caller` turns it into the next.
class Frame {
 public:
  // Use it under an Exclusive (process.h).
  Frame(Registers& registers, ThreadStack& stack);

  const steps::Frame& plain() const { return frame_; }
  CallSite& site() const { return *site_; }
  Address stack_pointer() const { return frame_.stack_pointer; }
  Address end() const;
  FrameVisited description() const;

  // For a callee-saved register.
  Address value_of(std::uint16_t number) const { return *frame_.register_slots[number]; }

  bool can_step() const { return site_->can_step(); }
  bool is_first() const { return stack_->is_first(*site_, stack_pointer()); }

  // These stop the run.
  void require_sure_record() const;
  void require_walkable() const;

  void step_to_caller();

 private:
  steps::Frame frame_;
  ThreadStack* stack_;
  CallSite* site_;
};

FrameVisited describe_frame(const steps::Frame& frame, const CallSite& site);

// A thread's stack as the step sees it, for a subclass to do something with each frame.
class StackWalk : public steps::Stack {
 public:
  // Has the step visit each frame of the program.
  void walk(Registers& registers, ThreadStack& stack);

  const steps::CallSite* site_of(const steps::Frame& frame) final;
  void visit(const steps::Frame& /*frame*/, std::span<const steps::RootPair> /*pairs*/) override {}

 protected:
  // That is the one before if the step has just asked for it, and all through a recursion.
  CallSite& site_at(Address return_address) {
    if (return_address != last_->point.address) last_ = &call_site_at(return_address);
    return *last_;
  }

 private:
  const CallSite* check_unusual(const CallSite& site, Address stack_pointer);

  ThreadStack* stack_ = nullptr;
  CallSite* last_ = nullptr;
};

}  // namespace rootwalk::runtime
