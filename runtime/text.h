// Building strings. The runtime is linked into users' programs, so it does without fmt.
#pragma once

#include <string>
#include <string_view>

namespace rootwalk::runtime {

// What printf would print.
[[gnu::format(printf, 1, 2)]] std::string formatted(const char* format, ...);

// "1 frame", "2 frames".
std::string counted(std::size_t count, const char* noun);

// With control characters escaped as the IR would, so that a name can't drive the terminal.
std::string printable(std::string_view name);

}  // namespace rootwalk::runtime
