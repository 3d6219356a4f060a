// The warning about a reference that is live across `setjmp`, or another `returns_twice` call.
//
// A `longjmp` makes that call return a second time, along an edge that the control-flow graph
// doesn't have. So liveness doesn't know that the reference is still needed at the calls in
// between, and the collector leaves it behind. A stack cell is safe, as it is a root at every call.
#pragma once

#include "ir/module.h"
#include "passes/safety/inspection.h"

namespace rootwalk::passes {

// Takes any instruction.
bool returns_twice(const ir::Module& module, const ir::Function& function, ir::ValueId instruction);

void warn_of_second_returns(Inspection& inspection, ir::FunctionId function);

}  // namespace rootwalk::passes
