#include "ir/diagnostic.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/prose.h"

namespace rootwalk {
namespace {

// Keeps the input from sending commands to the terminal.
std::string without_controls(std::string_view text) {
  std::string result(text);
  for (char& byte : result) {
    const bool is_control = static_cast<unsigned char>(byte) < ' ' || byte == '\x7F';
    if (is_control && byte != '\t' && byte != '\n') byte = '?';
  }
  return result;
}

// The line, or the part of a long one around the column, with a caret beneath.
std::string excerpt(std::string_view line, std::size_t column) {
  constexpr std::size_t reach = 160;
  std::size_t first = column > reach ? column - reach / 2 : 0;
  std::size_t last = std::min(line.size(), column + reach);
  while (first > 0 && continues_character(line[first])) --first;
  while (last < line.size() && continues_character(line[last])) --last;
  const std::string_view opening = first > 0 ? "..." : "";
  std::string indent(opening.size(), ' ');
  for (const char byte : line.substr(first, column - first)) {
    if (!continues_character(byte)) indent += byte == '\t' ? '\t' : ' ';
  }
  return fmt::format("{}{}{}\n{}^\n", opening, line.substr(first, last - first),
                     last < line.size() ? "..." : "", indent);
}

}  // namespace

std::string render(const Source& source, const Diagnostic& diagnostic) {
  constexpr std::string_view severities[] = {"error", "warning", "note"};
  const std::string_view severity = severities[static_cast<int>(diagnostic.severity)];
  if (!diagnostic.position) {
    return without_controls(fmt::format("{}: {}: {}\n", source.path(), severity, diagnostic.text));
  }
  const auto [line, column] = source.locate(diagnostic.position);
  return without_controls(fmt::format("{}:{}:{}: {}: {}\n{}", source.path(), line, column, severity,
                                      diagnostic.text, excerpt(source.line(line), column - 1)));
}

}  // namespace rootwalk
