// An operation on strings that the standard library lacks.
#pragma once

#include <string>
#include <string_view>

namespace rootwalk::driver {

std::string replace_all(std::string text, std::string_view before, std::string_view after);

}  // namespace rootwalk::driver
