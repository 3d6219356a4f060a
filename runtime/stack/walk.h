// The stack walk: from the call that entered the runtime outwards, one frame at a time.
//
//            |  the caller's frame  |
//   end ->   +----------------------+
//            |  return address      |   finds the caller's record and unwind rule
//            |  saved registers     |   may hold the *caller's* roots
//            |  spill slots, cells  |   hold this frame's roots
//   rsp ->   +----------------------+
//
// When a record says that a root is in rbx, it means what rbx held at the call. Since then some
// callee has put that value in its own frame, to restore it on return. So a Frame tracks, for
// each callee-saved register, the *slot* that holds this frame's value; the collector rewrites the
// slot, and an ordinary return, or an exception, carries the new value back into the register.
#pragma once

#include <pthread.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/events.h"
#include "runtime/format/dwarf.h"
#include "runtime/object.h"
#include "runtime/report/report.h"
#include "runtime/stack/unwind_rule.h"
#include "runtime/system.h"

// In the thread that started the program, a frame whose stack pointer is here has no caller.
extern "C" rootwalk::runtime::Address rootwalk_stack_base;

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

// The stack that the system gave a thread, and what is known of where a walk of it ends.
struct ThreadStack {
  // All addresses, if there is no owner or the system won't say.
  StackBounds bounds();
  bool contains(Address address) { return address >= bounds().begin && address < bounds().end; }

  // The end of the frame of `main` or of the thread's function, above which there is only the code
  // that started it. It is found once. What runs after main has returned is called by `exit`, whose
  // frame ends at the same place.
  Address end_of_program(Registers& registers);

  pthread_t owner{};
  Address start_function = 0;
  // Whether the frames that a walk would miss by ending on another stack are visited some other
  // way.
  bool may_end_in_coroutine = false;
  StackBounds known_bounds;
  Address known_end = 0;
};

// One root of a record: a pair, one lane of a pair of vectors, or a stack cell. Both locations are
// Register or Indirect, and one word wide.
struct RootLocations {
  stack_map::Location base;
  stack_map::Location derived;
  Root identity;  // Without slots and values, which differ from frame to frame.
};

// All that a walk needs to know about one return address. A program has few call sites and visits
// them very often, so this is worked out once, and a step is one hash lookup and a few additions.
struct CallSite {
  UnwindRule rule;
  std::vector<RootLocations> roots;
  std::uint64_t last_collection = 0;  // The latest that found this call on the stack.
  CodePoint point;
  std::optional<std::string> doubt;  // A message, if its record can't be read or believed.
};

CallSite& call_site_at(Address return_address);

// One frame, as it is during the call that it is making. `step_to_caller` turns it into the next.
class Frame {
 public:
  // Use it under an Exclusive (process.h).
  Frame(Registers& registers, ThreadStack& stack);

  CallSite& site() const { return *site_; }
  Address stack_pointer() const { return stack_pointer_; }
  Address end() const;
  FrameVisited description() const { return {site_->point, end(), stack_pointer_, slots_}; }

  // For the stack pointer and the callee-saved registers.
  Address value_of(std::uint16_t number) const {
    return number == dwarf::rsp ? stack_pointer_ : *slots_[number];
  }

  Address* slot_of(const stack_map::Location& location) const {
    if (location.kind == stack_map::LocationKind::Register) return slots_[location.dwarf_register];
    return word_at(value_of(location.dwarf_register) + location.offset);
  }

  bool can_step() const { return site_->rule.unwinding == Unwinding::Possible; }

  // Whether it is the frame that the system started the thread with, or a coroutine's first.
  bool is_first() const {
    constexpr Address nearby = 4096;
    return stack_pointer_ - rootwalk_stack_base < nearby || (!can_step() && is_first_elsewhere());
  }

  // These stop the run. Going on quietly would lose this frame's roots, or every root beyond.
  void require_sure_record() const {
    if (site_->doubt) stop(StopStatus::Misuse, *site_->doubt);
  }
  void require_walkable() const {
    if (!can_step()) stop_unwalkable();
    require_sure_record();
  }

  // A shadow stack needs no unwind tables. So if the program has one, and has no statepoints, a
  // frame without a table hides no roots.
  bool may_end_walk() const;

  void step_to_caller();

 private:
  bool is_first_elsewhere() const;
  [[noreturn]] void stop_unwalkable() const;

  Address stack_pointer_;
  ThreadStack* stack_;
  CallSite* site_;
  std::array<Address*, dwarf::r15 + 1> slots_;  // By DWARF number.
};

inline Address Frame::end() const {
  const UnwindRule& rule = site_->rule;
  const Address place = value_of(rule.frame_end.base) + rule.frame_end.offset;
  return rule.frame_end_is_stored ? *word_at(place) : place;
}

inline void Frame::step_to_caller() {
  const UnwindRule& rule = site_->rule;
  const Address frame_end = end();

  // A slot may be given relative to a register that is itself saved, so find all, then assign.
  std::array<Address*, dwarf::callee_saved.size()> found;
  for (std::size_t i = 0; i < rule.saved_count; ++i) {
    const auto [base, offset] = rule.saved[i].slot;
    found[i] = word_at((base == frame_end_base ? frame_end : value_of(base)) + offset);
  }
  for (std::size_t i = 0; i < rule.saved_count; ++i) slots_[rule.saved[i].number] = found[i];

  stack_pointer_ = frame_end;
  site_ = &call_site_at(*word_at(frame_end - word_size));
}

template <typename Visit>
void walk_stack(Registers& registers, ThreadStack& stack, Visit visit) {
  const Address end = stack.end_of_program(registers);
  for (Frame frame(registers, stack); frame.stack_pointer() != end; frame.step_to_caller()) {
    if (frame.is_first() || (!frame.can_step() && frame.may_end_walk())) break;
    frame.require_walkable();
    visit(frame);
  }
}

}  // namespace rootwalk::runtime
