#include "runtime/text.h"

#include <cstdarg>
#include <cstdio>

namespace rootwalk::runtime {

std::string formatted(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  std::string result(std::vsnprintf(nullptr, 0, format, arguments), '\0');
  va_end(arguments);
  va_start(arguments, format);
  std::vsnprintf(result.data(), result.size() + 1, format, arguments);
  va_end(arguments);
  return result;
}

std::string counted(std::size_t count, const char* noun) {
  return formatted("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

std::string printable(std::string_view name) {
  std::string result;
  for (const unsigned char byte : name) {
    if (byte < ' ' || byte == 0x7F) {
      result += formatted("\\%02X", byte);
    } else {
      result += static_cast<char>(byte);
    }
  }
  return result;
}

}  // namespace rootwalk::runtime
