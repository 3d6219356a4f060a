// Guesses which blocks are *cold*: seldom run. The allocator moves work into those and out of the
// others, and they are laid out last. That is what makes a poll cheap, since only its slow path
// then stores and reloads the roots.
#pragma once

#include "isel/context.h"

namespace rootwalk::isel {

// A block is cold if it is a poll's slow path, a handler or a dead end, or if only cold blocks lead
// to it.
void mark_cold_blocks(Context& context);

}  // namespace rootwalk::isel
