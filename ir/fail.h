// Throws an Error with a formatted message. This stands apart from ir/diagnostic.h so that only
// the files that format a message include fmt.
#pragma once

#include <fmt/core.h>

#include <utility>

#include "ir/diagnostic.h"

namespace rootwalk {

template <class... Arguments>
[[noreturn]] void fail_at(Position position, fmt::format_string<Arguments...> format,
                          Arguments&&... arguments) {
  throw Error(position, fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace rootwalk
