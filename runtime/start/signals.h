// Turning fatal signals into reports.
//
// A stale pointer shows itself as a fault. The same handler tells that apart from a
// stack overflow and from the program's other crashes.
#pragma once

namespace rootwalk::runtime {

void catch_fatal_signals();

// After an overflow there is no room for the handler on the program's stack. This gives the calling
// thread a stack for signals, unless it has one.
void make_room_for_reports();

}  // namespace rootwalk::runtime
