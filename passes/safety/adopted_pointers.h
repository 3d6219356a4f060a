// The warning about a plain pointer that is cast to a reference.
//
// Such an *adopted* pointer is in no object of the heap. That does no harm until the collector gets
// to see it: at a safepoint that it is live across, or anywhere after it has reached a sink.
#pragma once

#include <span>

#include "ir/module.h"
#include "passes/safety/inspection.h"

namespace rootwalk::passes {

// Whether an instruction makes a reference of a plain pointer, directly or by way of an integer.
bool adopts_plain_pointer(const ir::Module& module, const ir::Function& function,
                          ir::ValueId instruction);

// `casts` are such instructions.
void warn_of_adopted_pointers(Inspection& inspection, ir::FunctionId function,
                              std::span<const ir::ValueId> casts);

}  // namespace rootwalk::passes
