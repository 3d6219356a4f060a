// Warnings about references that are taken for the start of a heap object, and are not.
//
// The base search works within one function. Whatever is passed in, returned or loaded is a base
// by contract, so an interior pointer must never be passed to code that may collect, returned or
// stored. And a plain pointer that is cast to a reference is in no object at all.
#pragma once

#include <vector>

#include "passes/safety/inspection.h"

namespace rootwalk::passes {

// A quick test, which may be wrong only by saying yes.
bool may_leak_interior_pointer(const ir::Module& module, const LeafCalls& leaves,
                               const ir::Function& function);

void warn_of_interior_pointers(Inspection& inspection, ir::FunctionId function);

// Whether an instruction makes a reference of a plain pointer, directly or by way of an integer.
bool adopts_plain_pointer(const ir::Module& module, const ir::Function& function,
                          ir::ValueId instruction);

// Warns about each of a function's `casts` whose result the collector can get to see.
void warn_of_adopted_pointers(Inspection& inspection, ir::FunctionId function,
                              std::span<const ir::ValueId> casts);

}  // namespace rootwalk::passes
