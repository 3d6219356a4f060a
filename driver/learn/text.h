// Taking text apart, and making it fit for a report.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rootwalk::driver::learn {

// A separator at the very end starts no further piece, so "" has none.
std::vector<std::string_view> split(std::string_view text, std::string_view separator);

std::string replace_all(std::string text, std::string_view before, std::string_view after);

// At most `most` lines, from both ends, each indented, printable and of a bounded length.
std::string excerpt(std::string_view text, std::size_t most, std::string_view indent);

}  // namespace rootwalk::driver::learn
