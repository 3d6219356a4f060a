#include "driver/cli/options.h"

#include <fmt/core.h>

#include <charconv>

#include "driver/text/near_matches.h"
#include "ir/prose.h"

namespace rootwalk::driver::cli {

Option flag(std::string_view name, std::string_view help, bool& is_given) {
  return {.name = name, .help = help, .flag = &is_given};
}

Option text(std::string_view name, Takes takes, std::string_view placeholder, std::string_view help,
            std::string& value) {
  return {.name = name,
          .takes = takes,
          .placeholder = std::string(placeholder),
          .help = help,
          .take = [&value](const std::string& word) { value = word; }};
}

Option number(std::string_view name, std::string_view help, std::uint32_t least,
              std::uint32_t& value) {
  return {.name = name,
          .takes = Takes::Number,
          .placeholder = "N",
          .help = help,
          .take = [=, &value](const std::string& word) { value = read_number(name, word, least); }};
}

Option choice(std::string_view name, std::string_view placeholder, std::string_view help,
              std::string_view noun, const std::vector<Choice>& choices,
              const std::function<void(std::size_t)>& take) {
  std::string shown(placeholder);
  if (placeholder.empty()) {
    for (const Choice& each : choices) append(shown, each.name, "|");
  }
  return {.name = name,
          .takes = Takes::Choice,
          .placeholder = shown,
          .help = help,
          .choices = choices,
          .take = [=](const std::string& word) { take(read_choice(noun, word, choices)); }};
}

Option required(Option option) {
  option.is_required = true;
  return option;
}

Option excluding(std::string_view other, Option option) {
  option.excludes = other;
  return option;
}

std::uint32_t read_number(std::string_view option, std::string_view word, std::uint32_t least) {
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error == std::errc() && end == word.data() + word.size() && value >= least) return value;
  throw BadUsage(
      fmt::format("{} takes a whole number of {} or more, not '{}'", option, least, word));
}

std::size_t read_choice(std::string_view noun, std::string_view word,
                        const std::vector<Choice>& choices) {
  std::vector<std::string> names;
  for (const Choice& each : choices) {
    if (each.name == word) return names.size();
    names.emplace_back(each.name);
  }
  throw BadUsage(no_such(noun, word, names));
}

}  // namespace rootwalk::driver::cli
