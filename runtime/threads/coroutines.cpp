// rw_suspend: stacks that no thread is running on.
//
// A coroutine that has switched away still has frames, with roots in them, but no thread's walk
// leads there. So it switches through rw_suspend, whose stub saves its registers as for a
// collection. They stay on that stack, and in the list here, until something switches back.
#include "runtime/threads/threads.h"

#include <cstdint>
#include <map>

#include "runtime/report/report.h"
#include "runtime/rootwalk.h"

namespace rootwalk::runtime {
namespace {

// By the address of the saved registers.
using Suspensions = std::map<Address, ThreadNumber>;

void forget(Address begin, Address end) {
  Suspensions& all = the<Suspensions>();
  all.erase(all.lower_bound(begin), all.lower_bound(end));
}

// A coroutine may wake up on another thread. So these are functions of their own, and the compiler
// can't carry the address of a thread-local variable from one to the other.
class Suspension {
 public:
  [[gnu::noinline]] explicit Suspension(Registers& registers)
      : address_(reinterpret_cast<Address>(&registers)) {
    enter_program();
    const Exclusive exclusive;
    the<Suspensions>()[address_] = this_thread.number;
  }
  [[gnu::noinline]] ~Suspension() {
    enter_program();
    const Exclusive exclusive;
    forget(address_, address_ + 1);
  }

 private:
  Address address_;
};

}  // namespace

bool has_suspended_stacks() { return !the<Suspensions>().empty(); }

bool is_suspended(ThreadStack& stack) {
  if (!has_suspended_stacks()) return false;
  const auto found = the<Suspensions>().lower_bound(stack.bounds().begin);
  return found != the<Suspensions>().end() && stack.contains(found->first);
}

void visit_suspended_stacks(RootWalk& walk) {
  set_suspicion(
      "note: the collector was walking a suspended stack; before such a stack is freed, give it to "
      "rw_remove_stack\n");
  for (const auto& [address, thread] : the<Suspensions>()) {
    announce(StackVisited{thread, /*is_suspended=*/true});
    ThreadStack any{.may_end_in_coroutine = true};
    walk.visit_stack(*reinterpret_cast<Registers*>(address), any);
  }
  set_suspicion("");
}

void forget_suspension_of(ThreadStack& stack) {
  if (has_suspended_stacks()) forget(stack.bounds().begin, stack.bounds().end);
}

extern "C" void rootwalk_on_suspend(Registers& registers) {
  const auto switch_away =
      reinterpret_cast<void (*)(Address, Address)>(registers.general[dwarf::rdi]);
  if (!switch_away) stop(StopStatus::Misuse, "rw_suspend needs a function that switches stacks");
  const Suspension suspension(registers);
  switch_away(registers.general[dwarf::rsi], registers.general[dwarf::rdx]);
}

extern "C" [[gnu::visibility("default")]] void rw_remove_stack(void* begin, std::int64_t bytes) {
  if (bytes < 0) stop(StopStatus::Misuse, "rw_remove_stack: negative size");
  const Exclusive exclusive;
  forget(reinterpret_cast<Address>(begin), reinterpret_cast<Address>(begin) + bytes);
}

}  // namespace rootwalk::runtime
