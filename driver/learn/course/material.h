// The files that the course needs: tutorials/exercises/, and the steps' headers and sources.
//
// The build copies them into the tool, so it needs no checkout, and a learner's code is always
// compiled against the headers of the very tool that will load it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rootwalk::driver::learn {

struct Material {
  std::string_view path;  // From the project's root.
  std::string_view text;
};

std::span<const Material> all_material();  // By path. Defined by material.cmake.

std::vector<Material> materials(std::string_view path_prefix);
std::string material(std::string_view path);  // Throws if there is no such file.

// What an answer may include: the steps' headers, and those that go with them.
std::vector<Material> public_headers();

}  // namespace rootwalk::driver::learn
