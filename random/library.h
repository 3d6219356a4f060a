// The functions that random programs call besides their own. A module has only those it needs, so
// that a shrunk program is short.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace rootwalk::random {

// Adds a function's declaration or definition, and those of all that it calls.
void declare_from_library(std::set<std::string>& declarations, std::string_view name);

}  // namespace rootwalk::random
