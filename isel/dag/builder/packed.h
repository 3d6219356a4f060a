// A 16-byte vector that is loaded, computed with and stored within one block can stay in one SSE
// register all the way. So beside its lanes, such a value is given a second, *packed* node. A store
// prefers that one, and whichever form is left without a use is dead and costs nothing.
#pragma once

#include "isel/dag/builder/builder.h"

namespace rootwalk::isel {

// The packed form of the current instruction's value, if it is worth having one.
NodeId build_packed_form(Builder& builder);

}  // namespace rootwalk::isel
