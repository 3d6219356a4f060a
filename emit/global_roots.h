// Listing the references in a module's globals, so that the collector finds them without being told
// of each by `rw_add_root`. runtime/format/global_roots.h has the table's format.
#pragma once

#include "emit/image_builder.h"
#include "ir/module.h"

namespace rootwalk::emit {

// Comes after the code and the variables. Adds nothing if no global holds a reference.
void add_global_roots(const ir::Module& module, ImageBuilder& image);

}  // namespace rootwalk::emit
