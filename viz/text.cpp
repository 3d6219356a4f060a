#include "viz/text.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/prose.h"

namespace rootwalk::viz {
namespace {

// The marks that reorder text are refused because they could disguise a name.
bool can_be_shown(std::uint32_t code) {
  const bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0);
  const bool is_surrogate = code >= 0xD800 && code < 0xE000;
  const bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  const bool is_outside_xml = code == 0xFFFE || code == 0xFFFF || code > 0x10FFFF;
  return !is_control && !is_surrogate && !reorders && !is_outside_xml;
}

// The bytes in the character that the text starts with, or 0 if it is none that can be shown.
std::size_t character_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0x80) return can_be_shown(first) ? 1 : 0;
  if (first < 0xC0 || first >= 0xF8) return 0;
  const std::size_t length = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
  if (text.size() < length) return 0;
  std::uint32_t code = first & (0x7F >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (!continues_character(byte)) return 0;
    code = code << 6 | (byte & 0x3F);
  }
  // A character must take as few bytes as it can. This is the least code of each length.
  constexpr std::uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  return code >= smallest[length] && can_be_shown(code) ? length : 0;
}

// The length of the name, word or other character that the text starts with.
std::size_t token_length(std::string_view text) {
  if (text.starts_with("%\"") || text.starts_with("@\"")) {
    return std::min(text.find('"', 2), text.size() - 1) + 1;
  }
  return std::clamp<std::size_t>(text.find_first_of(" ,()[]<>{}*;:="), 1, text.size());
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    if (length == 0) result += fmt::format("\\{:02X}", static_cast<unsigned char>(text[0]));
    result += text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::size_t width_of(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_character);
}

std::string shortened(std::string_view text, std::size_t width) {
  constexpr std::size_t longest_character = 4;
  std::string result = printable(text.substr(0, longest_character * (width + 1)));
  if (width_of(result) <= width) return result;
  std::size_t end = 0;
  for (std::size_t kept = 1; kept < width; ++kept) {
    ++end;
    while (continues_character(result[end])) ++end;
  }
  result.resize(end);
  return result + "…";
}

std::string hex(std::span<const std::uint8_t> bytes) {
  std::string text;
  for (const std::uint8_t byte : bytes) append(text, fmt::format("{:02x}", byte), " ");
  return text;
}

std::string commented(std::string_view text, std::string_view comment, std::size_t column) {
  std::string line = printable(text);
  if (comment.empty()) return line;
  line.append(column - std::min(column, width_of(line)), ' ');
  return fmt::format("{} ; {}", line, comment);
}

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
