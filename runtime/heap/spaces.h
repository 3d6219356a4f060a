// Where the memory for the two spaces comes from.
//
// Normally two mappings take turns, and a stale pointer reads old data and goes unnoticed. Under
// stress each space gets addresses of its own, cut in order from a large reservation, and becomes
// unreadable when it is emptied. Then the first use of a stale pointer faults.
#pragma once

#include <cstddef>

#include "runtime/events.h"

namespace rootwalk::runtime {

// An empty space of at least this size, apart from the one opened last. It is not zeroed.
Space open_space(std::size_t size);

// Gives up the older of the two open spaces.
void close_space(const Space& space);

}  // namespace rootwalk::runtime
