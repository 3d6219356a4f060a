// Quoting what another program printed, which may be of any length and hold any bytes.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace rootwalk::driver {

// At most `most_lines` lines, from both ends, each indented, printable and of a bounded length.
std::string excerpt(std::string_view text, std::size_t most_lines, std::string_view indent);

}  // namespace rootwalk::driver
