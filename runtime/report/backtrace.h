// The stack of a program that has gone wrong, for a report.
//
// The collector's walk starts at a call of the runtime, and stops the run at a frame that it can't
// cross. A report needs neither habit, so it uses the system's unwinder, which can start anywhere
// and can cross a signal.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "runtime/events.h"
#include "runtime/format/dwarf_registers.h"

namespace rootwalk::runtime {

struct StackFrame {
  CodePoint point;
  std::array<Address, dwarf::callee_saved.size()> registers{};  // As this frame will get them back.
  std::span<const Address> words;
};

// From the program's innermost function outwards, or as much of that as can be found.
std::vector<StackFrame> take_backtrace();

// A damaged stack may lead the unwinder to a fault. The signal handler calls this first: if a
// backtrace is being taken, it jumps back there, and the frames found so far must do.
void abandon_backtrace();

}  // namespace rootwalk::runtime
