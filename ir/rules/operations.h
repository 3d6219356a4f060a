// The type rules of single instructions, which need no knowledge of the code around them.
#pragma once

#include <span>

#include "ir/module.h"

namespace rootwalk::ir {

// Any instruction but a call, gc.result or gc.relocate. It need not be part of the function yet.
void check_operation(const Module& module, const Function& function, const Value& value,
                     std::span<const ValueId> operands);

}  // namespace rootwalk::ir
