// Laying out pictures, by running Graphviz's `dot`.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace rootwalk::driver {

// Turns each graph into a file's bytes, several at a time. `format` is `svg`, `png` or `pdf`.
// Throws if `dot` is missing, fails or takes too long.
std::vector<std::string> lay_out(std::span<const std::string> graphs, const std::string& format);

std::string lay_out_one(const std::string& graph, const std::string& format);

}  // namespace rootwalk::driver
