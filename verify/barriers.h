// The barrier checker: finds a store that may put a young object into an old one unnoticed.
//
// It shares no logic with the pass that places barriers. It looks only at the plain cases: a store
// or an exchange of a reference, or of a word that was just loaded, passed in or cast from one, and
// a `llvm.memcpy` or `llvm.memmove`. Each must be followed by a barrier for its address, or write
// to the frame or a global, or to an object from `rw_alloc` with no safepoint since on any path.
// The other ways to write a reference are left to `rw_audit_store`, at run time.
#pragma once

#include <functional>

#include "ir/module.h"

namespace rootwalk::verify {

// Takes a function with its barriers in, its locals promoted and every block reachable. Throws an
// Error for the first fault.
void check_barriers(const ir::Module& module, const ir::Function& function,
                    const std::function<bool(ir::ValueId)>& is_safepoint);

}  // namespace rootwalk::verify
