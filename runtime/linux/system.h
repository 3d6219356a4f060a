// What x86-64 Linux offers the runtime besides a System (runtime/system.h).
#pragma once

namespace rootwalk::runtime {

// A damaged stack may lead the unwinder to a fault. The signal handler calls this first: if a
// backtrace is being taken, it jumps back there, and the frames found so far must do.
void abandon_backtrace();

}  // namespace rootwalk::runtime
