#include "driver/text/strings.h"

#include <algorithm>

namespace rootwalk::driver {

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    pieces.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(text.size(), pieces.back().size() + separator.size()));
  }
  return pieces;
}

std::string replace_all(std::string text, std::string_view before, std::string_view after) {
  for (std::size_t place = text.find(before); place != text.npos;
       place = text.find(before, place + after.size())) {
    text.replace(place, before.size(), after);
  }
  return text;
}

}  // namespace rootwalk::driver
