// The heap as the program sees it: allocation, and the decisions of when to collect and how far to
// grow. heap.cpp defines rw_alloc and rw_add_root, and what the stubs rw_collect and rw_safepoint
// lead to.
#pragma once

#include "runtime/heap/collector.h"

namespace rootwalk::runtime {

void add_global_root(GlobalRoot root);

// Sets rw_poll_requested to the value that asks for nothing.
void rest_poll_flag();

// Whether the address is in the space that objects are now allocated in.
bool is_in_current_space(Address address);

}  // namespace rootwalk::runtime
