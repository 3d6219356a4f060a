#include "driver/system/cxx_compiler.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "ir/prose.h"

namespace rootwalk::driver {

std::string cxx_compiler() {
  const char* path = std::getenv("PATH");
  for (const char* name : {"c++", "g++", "clang++"}) {
    for (const std::filesystem::path folder : split(path ? path : "", ":")) {
      if (access((folder / name).c_str(), X_OK) == 0) return name;
    }
  }
  return "c++";
}

}  // namespace rootwalk::driver
