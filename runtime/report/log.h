// The log: the runtime's events told in words, for someone watching a collector for the first time.
//
// Addresses are long and change at every collection, so objects are also numbered in the order of
// their allocation, and keep their number when they move.
#pragma once

#include "runtime/events.h"

namespace rootwalk::runtime {

// A sink that writes the log to stderr.
EventSink make_log();

}  // namespace rootwalk::runtime
