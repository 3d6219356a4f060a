// Turning fatal signals into reports.
//
// Under stress a stale pointer shows itself as a fault. The same handler tells that apart from a
// stack overflow and from the program's other crashes.
#pragma once

namespace rootwalk::runtime {

void catch_fatal_signals();

}  // namespace rootwalk::runtime
