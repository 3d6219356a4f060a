// Strings and names in LLVM IR may hold any bytes. These spell them so that they read back the
// same.
#pragma once

#include <string>
#include <string_view>

namespace rootwalk::ir {

std::string in_quotes(std::string_view bytes);

// A name without its sigil, in quotes if it needs them.
std::string spell_name(std::string_view name);

}  // namespace rootwalk::ir
