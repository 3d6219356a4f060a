#include "runtime/stack/frame.h"

#include "runtime/report/names.h"
#include "runtime/report/stop.h"
#include "runtime/text.h"

namespace rootwalk::runtime {
namespace {

constexpr Address no_end = UINTPTR_MAX;

// If the program's outermost frame is not main's, as in a constructor or after a tail call, walks
// go on to the thread's first frame, which is slower and just as right.
Address find_end_of_main(Registers& registers) {
  Address end = no_end;
  Frame frame(registers);
  for (; !frame.is_first() && frame.can_step(); frame.step_to_caller()) {
    const CodePoint& call = frame.site().point;
    if (call.in_program) end = call.function == "main" ? frame.end() : no_end;
  }
  return frame.is_first() ? end : no_end;
}

const char* why_unwalkable(Unwinding unwinding) {
  if (unwinding == Unwinding::NoTable) {
    return "it has no unwind table (LLVM makes none for a nounwind function without uwtable)";
  }
  return "its unwind table does not say, in a way the runtime supports, where its caller is";
}

}  // namespace

Frame::Frame(Registers& registers) : stack_pointer_(registers.general[dwarf::rsp]) {
  require_the_one_thread();
  refresh_call_sites();
  site_ = &call_site_at(registers.general[dwarf::return_address]);
  for (std::size_t number = 0; number < slots_.size(); ++number) {
    slots_[number] = &registers.general[number];
  }
}

Address Frame::end() const {
  const UnwindRule& rule = site_->rule;
  const Address place = value_of(rule.frame_end.base) + rule.frame_end.offset;
  return rule.frame_end_is_stored ? *word_at(place) : place;
}

void Frame::step_to_caller() {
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

bool Frame::is_first_of_later_thread() const {
  return is_later_thread() && is_on_own_stack(stack_pointer_);
}

void Frame::stop_unwalkable() const {
  const Unwinding unwinding = site_->rule.unwinding;
  if (unwinding == Unwinding::SignalHandler) {
    stop(StopStatus::StaleOrUnwalkable,
         "a signal handler reached the collector; the signal interrupted the program where there "
         "is no safepoint, so a handler must not allocate or collect");
  }
  if (unwinding == Unwinding::OtherStack || unwinding == Unwinding::Outermost ||
      !is_on_own_stack(stack_pointer_)) {
    stop(StopStatus::StaleOrUnwalkable,
         "code on another stack, such as a coroutine's, reached the collector; from there it "
         "can't see the frames on the thread's own stack");
  }
  stop(StopStatus::StaleOrUnwalkable,
       formatted("unwalkable frame of %s: %s", name_function(site_->point).c_str(),
                 why_unwalkable(unwinding)));
}

Address end_of_program_stack(Registers& registers) {
  static const Address end = find_end_of_main(registers);
  return end;
}

}  // namespace rootwalk::runtime
