// The reports on stack maps that are damaged, or not there at all. Either way the collector would
// see no roots, and the program would fail later and at random.
#pragma once

namespace rootwalk::runtime {

// Call it after looking up a record, and before believing that there is none.
void stop_if_stack_maps_are_unreadable();

// Only the first call does anything.
void warn_if_stack_maps_are_missing();

}  // namespace rootwalk::runtime
