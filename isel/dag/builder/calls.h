// Both sides of a call, as call lowering (isel/calls/lowering.h) has laid it out.
#pragma once

#include "isel/dag/builder/builder.h"

namespace rootwalk::isel {

// The callee's side.
void build_parameters(Builder& builder);
void build_return(Builder& builder);

// The caller's side, for a plain call or a statepoint. Returns false if the call never comes back
// to this function.
bool build_call(Builder& builder);

}  // namespace rootwalk::isel
