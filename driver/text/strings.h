// Two operations on strings that the standard library lacks.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rootwalk::driver {

// A separator at the very end starts no further piece, so "" has none.
std::vector<std::string_view> split(std::string_view text, std::string_view separator);

std::string replace_all(std::string text, std::string_view before, std::string_view after);

}  // namespace rootwalk::driver
