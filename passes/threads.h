// The pass `prepare-threads`: lets any thread start a collection at any time.
//
// A collection must wait until every other thread has stopped at a safepoint. So a thread that runs
// has to reach one soon, and a thread that sleeps has to be at one already:
//
//     while (!done) continue;          // Gets the runtime's poll on its back edge.
//     pthread_join(worker, NULL);      // Gets a "gc-transition" bundle.
//
// The bundle sends a call through the runtime, which collects without this thread until the call
// returns. The polls are those of place_safepoints.h, under stricter rules: there a missing poll
// only puts a collection off, and here it keeps every other thread waiting.
#pragma once

#include "ir/module.h"
#include "passes/place_safepoints.h"

namespace rootwalk::passes {

// Whether the module names `pthread_create` or `thrd_create`.
bool starts_threads(const ir::Module& module);

// Takes verified IR, before the warnings and the rewrite. Adds its decisions to `account`.
void prepare_for_threads(ir::Module& module, PollAccount* account = nullptr,
                         steps::PlacePolls place_polls = steps::place_polls);

}  // namespace rootwalk::passes
