#include "regalloc/scan/choice.h"

#include <cstdint>

namespace rootwalk::regalloc {

using machine::callee_saved;

Register choose_free(const ScanState& scan, VirtualId value, RegisterSet among,
                     Register suggested) {
  among = among & scan.bank_of(value) & scan.registers.free();
  if (among.empty()) return Register::None;
  // Keep out of the way of shifts and divisions, unless that would take a callee-saved register.
  const RegisterSet welcome = among - scan.intervals[value].unwelcome;
  if (!(welcome - callee_saved).empty()) among = welcome;

  // A callee-saved register costs a push and a pop, so it is for values that outlive a call. But
  // one that the function uses already is paid for, and any value may have it to save a move.
  const RegisterSet saved = among & callee_saved;
  const RegisterSet unsaved = among - callee_saved;
  const RegisterSet paid_for = saved & scan.registers.used();
  const Register hint = scan.hints.wanted(value);
  if (!saved.empty() && scan.cursor.wants_callee_saved(value)) {
    among = saved;
  } else if (!unsaved.empty() && !paid_for.contains(hint) && !paid_for.contains(suggested)) {
    among = unsaved;
  }

  if (among.contains(hint)) return hint;
  if (among.contains(suggested)) return suggested;
  return (among & paid_for).empty() ? among.first() : paid_for.first();
}

Register choose_victim(const ScanState& scan, RegisterSet among, Point point) {
  Register victim = Register::None;
  std::uint32_t farthest = 0;
  for (const Register reg : among) {
    const std::uint32_t distance = scan.cursor.distance_to_use(scan.registers.holder(reg), point);
    if (distance < farthest) continue;
    farthest = distance;
    victim = reg;
  }
  return victim;
}

}  // namespace rootwalk::regalloc
