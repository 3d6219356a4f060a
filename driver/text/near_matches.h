// The message for a name that the user gave and that doesn't exist.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rootwalk::driver {

// "there is no function 'mian'; did you mean 'main'?", or, if nothing is near, what there is.
std::string no_such(std::string_view kind, std::string_view wanted,
                    const std::vector<std::string>& names);

}  // namespace rootwalk::driver
