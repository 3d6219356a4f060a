#include "system/messages.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace rootwalk::system {
namespace {

constexpr std::size_t most_typing_errors = 3;
constexpr std::size_t most_suggestions = 5;
constexpr std::size_t most_choices = 16;

// How many characters must be inserted, removed or replaced to make one of the other.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  // `row[n]` is the distance from what has been read of `from` to the first n characters of `to`.
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (c != to[at - 1]);
      diagonal = std::exchange(row[at], std::min({replaced, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

// The nearest first.
std::vector<std::string> near_matches(std::string_view wanted,
                                      const std::vector<std::string>& names) {
  std::vector<std::pair<std::size_t, std::string>> by_distance;
  for (const std::string& name : names) {
    const std::size_t distance = edit_distance(wanted, name);
    const bool is_mistyped = distance <= std::min(wanted.size() / 2, most_typing_errors);
    const bool is_part = wanted.size() > 2 && name.find(wanted) != std::string::npos;
    if (is_mistyped || is_part) by_distance.emplace_back(distance, name);
  }
  std::ranges::sort(by_distance);
  std::vector<std::string> nearest;
  for (auto& [distance, name] : by_distance) {
    if (nearest.size() < most_suggestions) nearest.push_back(std::move(name));
  }
  return nearest;
}

std::string quoted_list(const std::vector<std::string>& names, std::size_t most) {
  std::string list;
  for (std::size_t index = 0; index < std::min(names.size(), most); ++index) {
    list += fmt::format("{}'{}'", index ? ", " : "", names[index]);
  }
  return names.size() > most ? fmt::format("{} and {} more", list, names.size() - most) : list;
}

}  // namespace

std::string render_messages(const Source* source, const Diagnostics& diagnostics) {
  const Source tool("rootwalk", "");
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) {
    text += render(diagnostic.position ? *source : tool, diagnostic);
  }
  return text;
}

std::string no_such(std::string_view kind, std::string_view wanted,
                    const std::vector<std::string>& names) {
  const std::vector<std::string> near = near_matches(wanted, names);
  std::string message = fmt::format("there is no {} '{}'", kind, wanted);
  if (!near.empty())
    return fmt::format("{}; did you mean {}?", message, quoted_list(near, most_suggestions));
  if (!names.empty())
    return fmt::format("{}; choose from {}", message, quoted_list(names, most_choices));
  return message;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) || std::string_view("_-+=.,/:@%").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  return "'" + replace_all(std::string(text), "'", R"('\'')") + "'";
}

std::string replace_all(std::string text, std::string_view before, std::string_view after) {
  for (std::size_t place = text.find(before); place != text.npos;
       place = text.find(before, place + after.size())) {
    text.replace(place, before.size(), after);
  }
  return text;
}

}  // namespace rootwalk::system
