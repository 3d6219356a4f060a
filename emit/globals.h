// The module's variables, aliases and lists of constructors, as bytes and symbols.
//
// Each variable goes in the section that suits its contents, unless it asks for another.
#pragma once

#include "emit/image_builder.h"
#include "ir/module.h"

namespace rootwalk::emit {

// The functions must be in the image already, since an alias may name one.
void add_globals(const ir::Module& module, ImageBuilder& image);

}  // namespace rootwalk::emit
