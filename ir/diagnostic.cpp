#include "ir/diagnostic.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/limits.h"

namespace rootwalk {
namespace {

void append_utf8(std::string& text, std::uint32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  int tail = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(0xFF80 >> tail | code >> 6 * tail);
  while (tail-- > 0) text += static_cast<char>(0x80 | (code >> 6 * tail & 0x3F));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) -> std::uint32_t {
    return static_cast<unsigned char>(bytes[at + !big_endian]) << 8 |
           static_cast<unsigned char>(bytes[at + big_endian]);
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    std::uint32_t code = unit(at);
    if ((code & 0xFC00) == 0xD800 && at + 3 < bytes.size()) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
    }
    append_utf8(text, code);
  }
  return text;
}

std::string decode(std::string bytes) {
  if (bytes.size() > limits::file_bytes) {
    throw Error(
        fmt::format("the file is larger than the limit of {} MiB", limits::file_bytes >> 20));
  }
  if (bytes.starts_with("BC\xC0\xDE") || bytes.starts_with("\xDE\xC0\x17\x0B")) {
    throw Error("this is LLVM bitcode; turn it into text with llvm-dis first");
  }
  if (bytes.starts_with("\177ELF")) throw Error("this is an ELF file, not LLVM IR");
  // Without a byte-order mark, UTF-16 shows in the zero half of its first two characters.
  const auto zeros_at = [&](std::size_t at) {
    return bytes.size() >= 4 && bytes[at] == 0 && bytes[at + 2] == 0 && bytes[1 - at] != 0;
  };
  if (bytes.starts_with("\xFF\xFE") || zeros_at(1)) {
    bytes = from_utf16(bytes, false);
  } else if (bytes.starts_with("\xFE\xFF") || zeros_at(0)) {
    bytes = from_utf16(bytes, true);
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

// Keeps the input from sending commands to the terminal.
std::string without_controls(std::string_view text) {
  std::string result(text);
  for (char& byte : result) {
    if ((static_cast<unsigned char>(byte) < ' ' && byte != '\t' && byte != '\n') || byte == 0x7F) {
      byte = '?';
    }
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

Source::Source(std::string path, std::string bytes)
    : path_(std::move(path)), text_(decode(std::move(bytes))) {}

const std::vector<std::uint32_t>& Source::line_starts() const {
  if (line_starts_.empty()) {
    line_starts_.push_back(0);
    for (std::size_t at = 0; at + 1 < text_.size(); ++at) {
      if (text_[at] == '\n') line_starts_.push_back(at + 1);
    }
  }
  return line_starts_;
}

LineAndColumn Source::locate(Position position) const {
  if (!position) return {};
  const std::vector<std::uint32_t>& starts = line_starts();
  const std::uint32_t number =
      std::upper_bound(starts.begin(), starts.end(), position.index) - starts.begin();
  const std::uint32_t width = line(number).size();
  return {number, std::min(position.index - starts[number - 1], width) + 1};
}

std::uint32_t Source::line_count() const { return line_starts().size(); }

std::string_view Source::line(std::uint32_t number) const {
  if (number == 0 || number > line_count()) return {};
  const std::size_t first = line_starts_[number - 1];
  const std::size_t last = number < line_count() ? line_starts_[number] : text_.size();
  std::string_view text = std::string_view(text_).substr(first, last - first);
  if (text.ends_with('\n')) text.remove_suffix(1);
  if (text.ends_with('\r')) text.remove_suffix(1);
  return text;
}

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
