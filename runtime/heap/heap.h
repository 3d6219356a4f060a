// The heap as the program sees it: allocation, and the decisions of when to collect and how far to
// grow. heap.cpp defines rw_alloc and rw_add_root, and what the stubs rw_collect and rw_safepoint
// lead to.
#pragma once

#include "runtime/heap/collector.h"

namespace rootwalk::runtime {

void add_global_root(GlobalRoot root);

// Makes the next poll and the next allocation heed the options, which have just been set.
void apply_options_to_heap();

// The one that objects are now allocated in.
const Space& current_space();

}  // namespace rootwalk::runtime
