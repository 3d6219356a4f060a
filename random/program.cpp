#include "random/program.h"

#include <algorithm>

namespace rootwalk::random {

std::string Parameter::text(const std::string& value) const {
  constexpr const char* patterns[] = {"$0 $1", "$0 signext $1", "$0 zeroext $1",
                                      "ptr byval($0) $1"};
  return fill(patterns[static_cast<int>(passing)], {type, value});
}

bool Signature::copies_arguments() const {
  return std::ranges::count(parameters, Passing::ByValue, &Parameter::passing) != 0;
}

bool Program::includes(Key part) {
  if (recipe.omitted.contains(part)) return false;
  module.parts.push_back(part);
  return true;
}

}  // namespace rootwalk::random
