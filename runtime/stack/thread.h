// The one thread, and the one stack, that the runtime can collect for.
//
// A collection must see every frame that holds a reference, and a walk sees only those below it on
// its own stack. A second thread's frames, or those that wait while a coroutine runs, would be
// missed without a trace. So the run is stopped instead.
#pragma once

#include "runtime/events.h"

// In the thread that started the program, a frame whose stack pointer is this high has no caller.
extern "C" rootwalk::runtime::Address rootwalk_stack_base;

namespace rootwalk::runtime {

// The first thread to call this has the heap from then on. For any other it stops the run.
void require_the_one_thread();

// Whether the address is in the stack that the system gave this thread. True if it won't say.
bool is_on_own_stack(Address address);

// Whether this is a thread other than the one that started the program.
bool is_later_thread();

// Whether this is the return address of a function that `makecontext` started.
bool is_start_of_context(Address return_address);

}  // namespace rootwalk::runtime
