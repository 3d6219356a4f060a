// The warning about a `"gc-leaf-function"` mark that the module itself contradicts.
//
// The rewrite believes the mark, and leaves the call without a record. The call graph knows what
// the callee really does.
#pragma once

#include "passes/safety/inspection.h"

namespace rootwalk::passes {

void warn_of_false_leaves(Inspection& inspection);

}  // namespace rootwalk::passes
