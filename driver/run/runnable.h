// What `run` and `build` ask of a module beyond its compiling: that it means the same with this
// system's C library and with our runtime. An object file alone may be meant for others.
#pragma once

#include "ir/module.h"

namespace rootwalk::driver {

void require_runnable(const ir::Module& module);

}  // namespace rootwalk::driver
