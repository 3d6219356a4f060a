#include "driver/text/strings.h"

namespace rootwalk::driver {

std::string replace_all(std::string text, std::string_view before, std::string_view after) {
  for (std::size_t place = text.find(before); place != text.npos;
       place = text.find(before, place + after.size())) {
    text.replace(place, before.size(), after);
  }
  return text;
}

}  // namespace rootwalk::driver
