#include "driver/learn/course/material.h"

#include "ir/diagnostic.h"

namespace rootwalk::driver::learn {

std::vector<Material> materials(std::string_view path_prefix) {
  std::vector<Material> found;
  for (const Material& file : all_material()) {
    if (file.path.starts_with(path_prefix)) found.push_back(file);
  }
  return found;
}

std::string material(std::string_view path) {
  for (const Material& file : all_material()) {
    if (file.path == path) return std::string(file.text);
  }
  throw Error("the tool was built without " + std::string(path));
}

std::vector<Material> public_headers() {
  std::vector<Material> headers = materials("");
  std::erase_if(headers, [](const Material& file) { return !file.path.ends_with(".h"); });
  return headers;
}

}  // namespace rootwalk::driver::learn
