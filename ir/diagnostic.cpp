#include "ir/diagnostic.h"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <utility>

#include "ir/debug_info.h"
#include "ir/input.h"
#include "ir/prose.h"

namespace rootwalk {
namespace {

// The byte-order mark tells the library which half of each character comes first.
std::string from_utf16(std::string bytes) {
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (converter == reinterpret_cast<iconv_t>(-1)) {
    throw Error("this system's C library can't read UTF-16; save the file as UTF-8");
  }
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  if (in_left != 0) {
    fail_at({}, "line {} is not valid UTF-16", std::ranges::count(text, '\n') + 1);
  }
  return text;
}

void require_text(std::string_view bytes) {
  if (bytes.size() > limits::file_bytes) {
    fail_at({}, "the file is larger than the limit of {} MiB", limits::file_bytes >> 20);
  }
  if (bytes.starts_with("BC\xC0\xDE") || bytes.starts_with("\xDE\xC0\x17\x0B")) {
    throw Error("this is LLVM bitcode; turn it into text with llvm-dis first");
  }
  if (bytes.starts_with("\177ELF")) throw Error("this is an ELF file, not LLVM IR");
}

// The text as UTF-8, without a byte-order mark.
std::string decode(std::string bytes) {
  require_text(bytes);
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    return from_utf16(std::move(bytes));
  }
  constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
  if (bytes.starts_with(utf8_mark)) bytes.erase(0, utf8_mark.size());
  return bytes;
}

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

struct Quotation {
  std::string place;  // `tree.c:20:5`
  std::string excerpt;
};

// The line that the IR at this position was compiled from, as far as it is known.
Quotation quote_ancestor(const DebugInfo& info, Position position) {
  const SourceLine written = info.line_at(position);
  if (!written) return {};
  const Source* file = info.text_of(written.file);
  const std::string_view line = file ? file->line(written.line) : "";
  const std::size_t column = std::min<std::size_t>(std::max(written.column, 1U) - 1, line.size());
  return {info.full(written), line.empty() ? "" : excerpt(line, column)};
}

// "the same at 3 more places: lines 12, 30, 41"
std::string describe_repeats(const Source& source, std::span<const Position> repeats) {
  constexpr std::size_t most_listed = 8;
  if (repeats.empty()) return "";
  std::string text = repeats.size() == 1
                         ? "the same at 1 more place: line"
                         : fmt::format("the same at {} more places: lines", repeats.size());
  for (std::size_t i = 0; i < std::min(repeats.size(), most_listed); ++i) {
    text += fmt::format("{} {}", i == 0 ? "" : ",", source.locate(repeats[i]).line);
  }
  return fmt::format("{}: note: {}{}\n", source.path(), text,
                     repeats.size() > most_listed ? ", ..." : "");
}

}  // namespace

std::string_view name_of(Severity severity) {
  switch (severity) {
    case Severity::Error: return "error";
    case Severity::Warning: return "warning";
    case Severity::Note: return "note";
  }
  return {};
}

Source::Source(std::string path, std::string bytes, Ancestry ancestry)
    : path_(std::move(path)), text_(decode(std::move(bytes))), ancestry_(std::move(ancestry)) {}

const std::vector<std::uint32_t>& Source::line_starts() const {
  if (line_starts_.empty()) {
    line_starts_.push_back(0);
    for (std::size_t at = 0; at + 1 < text_.size(); ++at) {
      const bool ends_line = text_[at] == '\n' || (text_[at] == '\r' && text_[at + 1] != '\n');
      if (ends_line) line_starts_.push_back(at + 1);
    }
  }
  return line_starts_;
}

const DebugInfo& Source::debug_info() const {
  if (!debug_info_) debug_info_ = std::make_shared<DebugInfo>(*this);
  return *debug_info_;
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
  const std::string_view severity = name_of(diagnostic.severity);
  std::string words = diagnostic.text;
  if (diagnostic.warning != Warning::None) {
    words += fmt::format(" [-W{}]", name_of(diagnostic.warning));
  }
  if (!diagnostic.position) {
    return without_controls(fmt::format("{}: {}: {}\n", source.path(), severity, words));
  }
  const auto [line, column] = source.locate(diagnostic.position);
  Quotation first{fmt::format("{}:{}:{}", source.path(), line, column),
                  excerpt(source.line(line), column - 1)};
  Quotation second = quote_ancestor(source.debug_info(), diagnostic.position);
  const bool leads_with_ancestor = source.ancestry().is_generated && !second.place.empty();
  if (leads_with_ancestor) std::swap(first, second);

  std::string text = fmt::format("{}: {}: {}\n{}", first.place, severity, words, first.excerpt);
  if (!second.place.empty()) {
    text += fmt::format("{}: {}\n{}", second.place,
                        leads_with_ancestor ? "in the IR" : "in the source", second.excerpt);
  }
  return without_controls(text + describe_repeats(source, diagnostic.repeats));
}

}  // namespace rootwalk
