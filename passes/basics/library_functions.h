// The C library functions that are known never to call back into the program, and so never to
// collect. Those that take a callback (`qsort`, `bsearch`, `atexit`) or run one (`exit`) are not
// among them.
#pragma once

#include <string_view>

namespace rootwalk::passes {

bool is_library_leaf(std::string_view name);

}  // namespace rootwalk::passes
