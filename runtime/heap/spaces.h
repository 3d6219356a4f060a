// Where the memory for the two spaces comes from, and the *guard* that catches stale pointers.
//
// Two pieces of memory take turns. If each kept its address, a stale pointer would read old data,
// or some newer object, and nobody would notice. So when a space has been emptied, its pages are
// moved to addresses that were never used before. Nothing is left at the old ones, and the first
// load or store through a stale pointer faults.
//
//   before:   ... nothing ... | emptied space | current space | ... nothing ...
//   after:    ... nothing ................... | current space | spare | ... nothing ...
//
// Moving pages copies no data, and the addresses left behind don't count against `ulimit -v`.
#pragma once

#include <cstddef>

#include "runtime/events.h"

namespace rootwalk::runtime {

// An empty space of this size, apart from the one opened last. It is not zeroed. The word at its
// end may be used too.
Space open_space(std::size_t size);

// Gives up the older of the two open spaces.
void close_older_space();

}  // namespace rootwalk::runtime
