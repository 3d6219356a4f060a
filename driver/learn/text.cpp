#include "driver/learn/text.h"

#include <fmt/core.h>

#include <algorithm>

#include "viz/text/printable.h"

namespace rootwalk::driver::learn {

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    pieces.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(text.size(), pieces.back().size() + separator.size()));
  }
  return pieces;
}

std::string replace_all(std::string text, std::string_view before, std::string_view after) {
  for (std::size_t place = text.find(before); place != text.npos;
       place = text.find(before, place + after.size())) {
    text.replace(place, before.size(), after);
  }
  return text;
}

std::string excerpt(std::string_view text, std::size_t most, std::string_view indent) {
  constexpr std::size_t widest = 400;
  const std::vector<std::string_view> lines = split(text, "\n");
  std::string result;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    if (lines.size() > most && line == most * 3 / 4) {
      result += fmt::format("{}[{} lines left out]\n", indent, lines.size() - most);
      line += lines.size() - most;
    }
    result += fmt::format("{}{}\n", lines[line].empty() ? "" : indent,
                          viz::shortened(lines[line], widest));
  }
  return result;
}

}  // namespace rootwalk::driver::learn
