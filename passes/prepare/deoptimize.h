// Turning `llvm.experimental.deoptimize` into an ordinary call.
//
// The intrinsic pretends to return a value, which its function then returns. In truth the runtime
// drops the frame and never comes back, so the call becomes one of `__llvm_deoptimize`, followed by
// `unreachable`. The rewrite then makes it a statepoint like any other.
#pragma once

#include "ir/module.h"

namespace rootwalk::passes {

void lower_deoptimize(ir::Module& module, ir::Function& function);

}  // namespace rootwalk::passes
