// The questions that are asked of debug information. ir/parse/debug_info.cpp reads it.
#include "ir/debug_info.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <filesystem>
#include <iterator>
#include <utility>

#include "ir/input.h"

namespace rootwalk {
namespace {

using Path = std::filesystem::path;

// RFC 1321's digest, in hexadecimal. It is the checksum that clang gives each file.
std::string md5_of(std::string text) {
  const std::uint64_t bits = 8 * text.size();
  text += '\x80';
  text.resize((text.size() + 8 + 63) / 64 * 64 - 8);
  for (int shift = 0; shift < 64; shift += 8) text += static_cast<char>(bits >> shift);

  constexpr int turns[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  std::array<std::uint32_t, 64> sines{};
  for (int i = 0; i < 64; ++i)
    sines[i] = static_cast<std::uint32_t>(std::abs(std::sin(i + 1)) * 0x1p32);
  std::array<std::uint32_t, 4> state = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
  for (std::size_t block = 0; block < text.size(); block += 64) {
    std::uint32_t words[16] = {};
    for (int i = 0; i < 64; ++i) {
      words[i / 4] |= std::uint32_t{static_cast<std::uint8_t>(text[block + i])} << (i % 4 * 8);
    }
    auto [a, b, c, d] = state;
    for (int i = 0; i < 64; ++i) {
      const std::uint32_t mixes[] = {(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d,
                                     c ^ (b | ~d)};
      const int picks[] = {i, 5 * i + 1, 3 * i + 5, 7 * i};
      const std::uint32_t sum = a + mixes[i / 16] + sines[i] + words[picks[i / 16] % 16];
      a = std::exchange(d, std::exchange(c, b));
      b += std::rotl(sum, turns[i / 16][i % 4]);
    }
    state = {state[0] + a, state[1] + b, state[2] + c, state[3] + d};
  }
  std::string digest;
  for (int i = 0; i < 16; ++i) digest += fmt::format("{:02x}", state[i / 4] >> (i % 4 * 8) & 0xFF);
  return digest;
}

// A file's text ends up in messages, and in pages that get passed around. IR from someone else must
// not be able to put any file of the user's there just by naming it. So either the checksum shows
// that the IR's author had this very text, or the file must lie in the IR's own folder.
std::optional<std::string> read_ancestor(const Source& ir, const DebugInfo::File& file) {
  if (file.embedded_text || !ir.ancestry().read) return file.embedded_text;
  const Path name(file.name);
  const Path beside_ir = Path(ir.path()).parent_path() / name.filename();
  if (file.md5.empty()) {
    const bool is_hidden = name.filename().string().starts_with('.');
    return is_hidden || !name.has_extension() ? std::nullopt : ir.ancestry().read(beside_ir);
  }
  for (const Path& path : {file.directory / name, name, beside_ir}) {
    std::optional<std::string> text = ir.ancestry().read(path);
    if (text && md5_of(*text) == file.md5) return text;
  }
  return std::nullopt;
}

}  // namespace

SourceLine DebugInfo::line_at(Position position) const {
  if (!position) return {};
  const auto after = std::ranges::upper_bound(statements_, position, {}, &Statement::position);
  return after == statements_.begin() ? SourceLine{} : std::prev(after)->line;
}

std::string DebugInfo::brief(SourceLine line) const {
  const std::string_view name = files[line.file].name;
  return fmt::format("{}:{}", name.substr(name.find_last_of("/\\") + 1), line.line);
}

std::string DebugInfo::full(SourceLine line) const {
  const std::string text = fmt::format("{}:{}", files[line.file].name, line.line);
  return line.column == 0 ? text : fmt::format("{}:{}", text, line.column);
}

const Source* DebugInfo::text_of(FileId file) const {
  const auto [entry, is_new] = texts_.try_emplace(file);
  if (std::optional<std::string> text = is_new ? read_ancestor(ir_, files[file]) : std::nullopt) {
    try {
      entry->second = std::make_unique<Source>(files[file].name, std::move(*text));
    } catch (const Error&) {
      return nullptr;  // It is not text.
    }
  }
  return entry->second.get();
}

std::string DebugInfo::name_of(VariablePart part) const {
  std::string name = variables[part.variable].name;
  if (part.offset == no_index) return name;
  std::uint64_t offset = part.offset;
  SourceTypeId id = variables[part.variable].type;
  for (std::uint32_t depth = 0; id && depth < limits::nesting; ++depth) {
    const Type& type = types[id];
    id = type.inner;
    for (const std::uint64_t stride : type.strides) {
      name += fmt::format("[{}]", offset / stride);
      offset %= stride;
    }
    const auto after = std::ranges::upper_bound(type.members, offset, {}, &Type::Member::offset);
    if (after == type.members.begin()) continue;
    const Type::Member& member = *std::prev(after);
    if (!member.name.empty()) name += "." + member.name;
    offset -= member.offset;
    id = member.type;
  }
  return offset == 0 ? name : fmt::format("{}+{}", name, offset);
}

}  // namespace rootwalk
