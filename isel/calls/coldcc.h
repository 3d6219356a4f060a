// The one calling convention on which we and LLVM disagree.
//
// We compile `coldcc` as the C convention, on both sides of a call. LLVM's callers expect more:
// that a `coldcc` callee keeps every register but rax. So our code may call LLVM's, which keeps
// more than we ask. But if LLVM's calls ours, it silently loses the values that it had left in
// registers.
#pragma once

#include "ir/diagnostic.h"
#include "ir/module.h"

namespace rootwalk::isel {

// Warns of each `coldcc` function defined here that another module can call, by name or by address.
void warn_about_coldcc(const ir::Module& module, Diagnostics& warnings);

}  // namespace rootwalk::isel
