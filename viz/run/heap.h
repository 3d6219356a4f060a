// The heap picture: the roots and objects before one collection, beside the same after it.
#pragma once

#include <string>

#include "viz/run/recording.h"
#include "viz/stages.h"

namespace rootwalk::viz {

// It is a picture of a run, and not of the compiler, so it is not among `stages()`.
inline constexpr Stage heap_stage = {
    "heap", "One collection",
    "Every object that a root reaches is copied, and every pointer to it is rewritten.",
    pipeline::Phase::Emit};

// The collection is one of the recording's, and finished. The focus is the function to name in the
// title.
Picture heap_picture(const pipeline::Compilation& compilation, const Focus& focus,
                     const Recording& recording, const Collection& collection);

}  // namespace rootwalk::viz
