// The module's data: its variables, aliases and lists of constructors, and the table that tells the
// collector which of them hold references.
#pragma once

#include "emit/image.h"
#include "ir/module.h"

namespace rootwalk::emit {

// The functions must be in the image already, since an alias may name one. Throws if an object file
// can't express an initializer.
void add_globals(const ir::Module& module, ImageBuilder& image);

// In global_roots.cpp. Comes after the code and the variables. Adds nothing if no global holds a
// reference.
void add_global_roots(const ir::Module& module, ImageBuilder& image);

}  // namespace rootwalk::emit
