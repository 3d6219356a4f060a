// Chooses the roots that may stay in callee-saved registers: up to `--gc-registers` of them at each
// statepoint.
//
// Derived pointers go first. They are what the code goes on to use, while a base may be there only
// for their sake. The choice is a permission: the allocator may still spill any of these roots, and
// the record then names its slot.
#pragma once

#include <span>

#include "isel/context.h"
#include "isel/statepoints/families.h"
#include "isel/statepoints/statepoint.h"

namespace rootwalk::isel {

// Changes the placement of the chosen roots from Slot to Register.
void choose_registers(Context& context, std::span<const Statepoint> statepoints,
                      Families& families);

}  // namespace rootwalk::isel
