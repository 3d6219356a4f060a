// Starting the runtime. An executable does so before main, with the options of its environment. A
// host does so in run_main.
#pragma once

#include "runtime/options.h"

namespace rootwalk::runtime {

void start_runtime(Options chosen);

}  // namespace rootwalk::runtime
