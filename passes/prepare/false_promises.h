// Dropping the promises that a collection breaks.
//
// Before the rewrite a reference stands for an object, and it may be true that a call writes no
// memory, or that a field never changes. Afterwards it stands for an address, and any safepoint may
// read, write and free the memory there.
#pragma once

#include "ir/module.h"

namespace rootwalk::passes {

// Of every function and call in the module.
void drop_false_attributes(ir::Module& module);

// The metadata on a function's instructions, and its `llvm.invariant.start` markers.
void drop_false_annotations(ir::Module& module, ir::Function& function);

}  // namespace rootwalk::passes
