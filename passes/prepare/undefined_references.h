// Leaving no reference to chance.
//
// `undef` and `poison` may be any bits, which is harmless if the program never looks at them. But
// the collector follows whatever a root holds. So an undefined reference becomes null, and an
// undefined choice between references becomes a choice of the first.
#pragma once

#include "ir/module.h"

namespace rootwalk::passes {

void define_references(ir::Module& module, ir::Function& function);

}  // namespace rootwalk::passes
