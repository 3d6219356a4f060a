#include "ir/print/quoting.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/spelling.h"

namespace rootwalk::ir {

std::string in_quotes(std::string_view bytes) {
  std::string text = "\"";
  for (const char byte : bytes) {
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
      text += byte;
    } else {
      text += fmt::format("\\{:02X}", static_cast<unsigned char>(byte));
    }
  }
  return text + '"';
}

std::string spell_name(std::string_view name) {
  const bool is_bare =
      !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_name_letter);
  const bool is_quoted_numeral =
      name.starts_with('"') && name.ends_with('"') && is_numeral(name.substr(1, name.size() - 2));
  return is_bare || is_numeral(name) || is_quoted_numeral ? std::string(name) : in_quotes(name);
}

}  // namespace rootwalk::ir
