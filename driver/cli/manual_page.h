// The manual page, rootwalk(1), made from the grammar.
#pragma once

#include <string>

namespace rootwalk::driver::cli {

// In the language of `man`.
std::string manual_page();

}  // namespace rootwalk::driver::cli
