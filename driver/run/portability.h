// Whether a module that was made for another system can be run on this one.
//
// A front end works its own system's C library into the code: the size of a `struct stat`, the
// value of `O_CREAT`, the width of a `long`. We compile every module for x86-64 Linux, where those
// may differ. The module's own code means the same here, and so does a call of `puts` or `sqrt`.
#pragma once

#include "ir/module.h"

namespace rootwalk::driver {

// Throws if such a module calls a function of the C library that is not known to be the same here.
void require_portable(const ir::Module& module);

}  // namespace rootwalk::driver
