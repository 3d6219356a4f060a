// Putting messages into words: plurals and lists, and throwing an Error with a formatted message.
//
// This stands apart from ir/diagnostic.h so that only the files that write text include fmt.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/diagnostic.h"

namespace rootwalk {

// `1 slot`, `2 slots`
inline std::string counted(std::size_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

// Adds an item to the end of a list. An empty item is left out, and so is its separator.
inline void append(std::string& list, std::string_view item, std::string_view separator = ", ") {
  if (!list.empty() && !item.empty()) list += separator;
  list += item;
}

// `a, b, c` for the texts a, b and c.
template <class Texts>
std::string joined(const Texts& texts, std::string_view separator = ", ") {
  std::string list;
  for (const auto& text : texts) append(list, text, separator);
  return list;
}

// The reverse. A separator at the very end starts no further piece, so "" has none.
inline std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    pieces.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(text.size(), pieces.back().size() + separator.size()));
  }
  return pieces;
}

// The list of `describe(item)` for each item, with commas between.
template <class Items, class Describe>
std::string comma_separated(const Items& items, Describe describe) {
  std::string list;
  for (const auto& item : items) append(list, describe(item));
  return list;
}

// Whether a byte of UTF-8 is the second or a later one of its character.
constexpr bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

// `fail_at(position, "{} is defined twice", name)`
template <class... Arguments>
[[noreturn]] void fail_at(Position position, fmt::format_string<Arguments...> format,
                          Arguments&&... arguments) {
  throw Error(position, fmt::format(format, std::forward<Arguments>(arguments)...));
}

// A step (one of the taught algorithms, in a steps/ folder) may be a learner's, so nothing in its
// answer is used as an index before it has been checked. A wrong step must give an error or wrong
// code, and never a crash.
[[noreturn]] inline void reject_answer(std::string_view step, std::string_view fault) {
  throw Error("the " + std::string(step) + " step " + std::string(fault));
}

// Unless the condition holds, throws an error such as "the base step left a reference's base
// unknown". There `step` is "base", and `fault` is the rest.
inline void check_answer(bool holds, std::string_view step, std::string_view fault) {
  if (!holds) reject_answer(step, fault);
}

}  // namespace rootwalk
