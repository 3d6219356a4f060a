// Where our calling conventions and LLVM's disagree.
//
// We compile `coldcc` as the C convention, on both sides of a call. LLVM's callers expect a
// `coldcc` callee to keep every register but rax. So our code may call LLVM's, which keeps more
// than we ask. But if LLVM's code calls ours, it silently loses whatever it had left in the other
// registers.
#pragma once

#include "ir/diagnostic.h"
#include "ir/module.h"

namespace rootwalk::isel {

// Warns of each `coldcc` function defined here that another module can call, by name or by address.
void warn_about_coldcc(const ir::Module& module, Diagnostics& warnings);

}  // namespace rootwalk::isel
