#include "driver/learn/course/edit.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <vector>

#include "ir/diagnostic.h"
#include "ir/prose.h"

namespace rootwalk::driver::learn {
namespace {

// Removes the leading lines that start with `sign`, and returns their text.
std::string take_run(std::span<const std::string_view>& lines, char sign) {
  constexpr std::size_t sign_and_space = 2;
  std::string run;
  for (; !lines.empty() && lines.front().starts_with(sign); lines = lines.subspan(1)) {
    run += lines.front().substr(std::min(sign_and_space, lines.front().size()));
    run += '\n';
  }
  if (!run.empty()) run.pop_back();
  return run;
}

}  // namespace

std::string apply_edit(std::string text, std::string_view edit) {
  const std::vector<std::string_view> all_lines = split(edit, "\n");
  std::span<const std::string_view> lines = all_lines;
  while (!lines.empty()) {
    if (!lines.front().starts_with('-')) {
      lines = lines.subspan(1);
      continue;
    }
    const std::string before = take_run(lines, '-');
    const std::size_t place = text.find(before);
    if (place == text.npos || place != text.rfind(before)) {
      throw Error(fmt::format("an edit needs this text to occur once:\n{}", before));
    }
    text.replace(place, before.size(), take_run(lines, '+'));
  }
  return text;
}

}  // namespace rootwalk::driver::learn
