#include "driver/text/excerpt.h"

#include <fmt/core.h>

#include <vector>

#include "ir/prose.h"
#include "viz/text/printable.h"

namespace rootwalk::driver {

std::string excerpt(std::string_view text, std::size_t most_lines, std::string_view indent) {
  constexpr std::size_t widest_line = 400;
  const std::vector<std::string_view> lines = split(text, "\n");
  std::string result;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    // The start usually says the most, so it gets three quarters of the room.
    if (lines.size() > most_lines && line == most_lines * 3 / 4) {
      result += fmt::format("{}[{} lines left out]\n", indent, lines.size() - most_lines);
      line += lines.size() - most_lines;
    }
    result += fmt::format("{}{}\n", lines[line].empty() ? "" : indent,
                          viz::shortened(lines[line], widest_line));
  }
  return result;
}

}  // namespace rootwalk::driver
