// References that have to stay in the frame, because their address is taken.
//
// The compiler can't know when such a *stack cell* is live, so it is a root at every safepoint and
// the collector updates it in place. For that it must hold null or a real reference from the very
// start of the function to its end.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/diagnostic.h"
#include "ir/module.h"

namespace rootwalk::passes {

struct StackCell {
  ir::ValueId owner;  // An alloca or a byval parameter.
  std::uint64_t offset = 0;
  ir::ValueId address;  // Always `owner + offset`.
};

// Finds the cells, names the address of each in the entry block, and nulls them there unless the
// caller has filled them in. Warns of an alloca whose references can't be cells.
std::vector<StackCell> make_stack_cells(ir::Module& module, ir::Function& function,
                                        Diagnostics& warnings);

}  // namespace rootwalk::passes
