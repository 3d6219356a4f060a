// The rules of calls: signatures, intrinsics, and statepoints with their results and relocations.
#pragma once

#include "ir/module.h"

namespace rootwalk::ir {

// A call or invoke. `next` is the instruction after it, if there is one.
void check_call(const Module& module, const Function& function, ValueId call, ValueId next);

// A gc.result or gc.relocate. `statepoints` is from `statepoints_of_tokens`.
void check_projection(const Module& module, const Function& function, ValueId projection,
                      const Table<ValueId, ValueId>& statepoints);

// The attributes of a parameter or argument of the given type.
void check_passing(const Module& module, const Attributes& attributes, TypeId type,
                   Position position);

}  // namespace rootwalk::ir
