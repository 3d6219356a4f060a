#include "ir/source.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "ir/fail.h"
#include "ir/limits.h"

namespace rootwalk {
namespace {

// The first byte says how many follow it, and each of those holds six bits.
void append_utf8(std::string& text, std::uint32_t code) {
  constexpr std::uint8_t first_byte_marks[] = {0x00, 0xC0, 0xE0, 0xF0};
  int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  text += static_cast<char>(first_byte_marks[following] | code >> (6 * following));
  while (following-- > 0) text += static_cast<char>(0x80 | (code >> (6 * following) & 0x3F));
}

std::string from_utf16(std::string_view bytes, std::endian order) {
  const auto unit_at = [&](std::size_t at) -> std::uint32_t {
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return order == std::endian::big ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    std::uint32_t code = unit_at(at);
    // A character past the first 65,536 takes two units, with ten bits in each.
    const bool starts_pair = (code & 0xFC00) == 0xD800;
    if (starts_pair && at + 3 < bytes.size()) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit_at(at) & 0x3FF));
    }
    append_utf8(text, code);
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
  // Without a byte-order mark, UTF-16 shows in the zero half of its first two characters.
  const auto zeros_at = [&](std::size_t half) {
    return bytes.size() >= 4 && bytes[half] == 0 && bytes[half + 2] == 0 && bytes[1 - half] != 0;
  };
  if (bytes.starts_with("\xFF\xFE") || zeros_at(1)) {
    bytes = from_utf16(bytes, std::endian::little);
  } else if (bytes.starts_with("\xFE\xFF") || zeros_at(0)) {
    bytes = from_utf16(bytes, std::endian::big);
  }
  constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
  if (bytes.starts_with(utf8_mark)) bytes.erase(0, utf8_mark.size());
  return bytes;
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

}  // namespace rootwalk
