#include "viz/text/styled_text.h"

#include <fmt/core.h>

#include <algorithm>

namespace rootwalk::viz {
namespace {

// The length of the name, word or other character that the text starts with.
std::size_t token_length(std::string_view text) {
  if (text.starts_with("%\"") || text.starts_with("@\"")) {
    return std::min(text.find('"', 2), text.size() - 1) + 1;
  }
  return std::clamp<std::size_t>(text.find_first_of(" ,()[]<>{}*;:="), 1, text.size());
}

}  // namespace

void add_piece(Text& text, std::string_view more, Look look) {
  if (more.empty()) return;
  if (text.empty() || text.back().look != look) text.push_back({"", look});
  text.back().text += more;
}

std::string plain(const Text& text) {
  std::string result;
  for (const Piece& piece : text) result += piece.text;
  return result;
}

Piece marked(const std::string& name, Look look) {
  const std::string_view mark = style_of(look).mark;
  return {mark.empty() ? name : fmt::format("{} {}", mark, name), look};
}

Text highlight(std::string_view code, const LooksByName& looks) {
  Text text;
  while (!code.empty()) {
    const std::string_view token = code.substr(0, token_length(code));
    const auto found = looks.find(token);
    add_piece(text, token, found == looks.end() ? Look::Plain : found->second);
    code.remove_prefix(token.size());
  }
  return text;
}

}  // namespace rootwalk::viz
