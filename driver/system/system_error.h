// The Error for a system call that failed.
#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <string_view>

#include "ir/diagnostic.h"

namespace rootwalk::driver {

// "cannot make a pipe: Too many open files"
inline Error cannot(std::string_view action, int cause = errno) {
  return Error(fmt::format("cannot {}: {}", action, std::strerror(cause)));
}

// "cannot read 'list.ll': No such file or directory"
inline Error cannot(std::string_view verb, std::string_view path, int cause = errno) {
  return cannot(fmt::format("{} '{}'", verb, path), cause);
}

}  // namespace rootwalk::driver
