// What x86-64 Linux offers the runtime besides a System (runtime/system.h).
#pragma once

#include <vector>

#include "runtime/system.h"

namespace rootwalk::runtime {

// A damaged stack may lead the unwinder to a fault. The signal handler calls this first: if a
// backtrace is being taken, it jumps back there, and the frames found so far must do.
void abandon_backtrace();

// In thread_calls.cpp, for the System's functions of the same purposes.
bool adapt_thread_call(Registers& call);
Address original_of_thread_call(Address callee);
void pin_arguments_and_results_of_threads(std::vector<PinRequest>& pins);

}  // namespace rootwalk::runtime
