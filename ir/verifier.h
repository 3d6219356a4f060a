// The rules of valid IR that the grammar can't enforce. Every later stage relies on them.
#pragma once

#include "ir/module.h"

namespace rootwalk::ir {

// Throws at the first broken rule.
void verify(const Module& module);

}  // namespace rootwalk::ir
