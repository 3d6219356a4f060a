// Tells each gc.relocate where to find its value, once it is known where its statepoint put it.
//
// The kind of relocation record is chosen by a step (isel/steps/relocation_record.h). Here it is
// turned into what the selectors know already: a virtual register that holds the value, or a slot
// to load it from.
#pragma once

#include "isel/context.h"
#include "isel/statepoints/statepoint.h"

namespace rootwalk::isel {

void plan_relocations(Context& context, const Statepoint& statepoint);

}  // namespace rootwalk::isel
