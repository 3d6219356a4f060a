// Calls that are not calls: intrinsics, and library functions that come to an instruction or two.
#pragma once

#include "ir/intrinsic.h"
#include "isel/context.h"

namespace rootwalk::isel {

// What to compute in place of a call, or None if the call must be made.
ir::Intrinsic inline_operation(const Context& context, ValueId call);

}  // namespace rootwalk::isel
