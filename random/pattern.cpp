#include "random/pattern.h"

namespace rootwalk::random {

std::string fill(std::string_view pattern, Pieces pieces) {
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char mark = pattern[at];
    if (mark != '$' && mark != '#' && mark != '^') {
      text += mark;
      continue;
    }
    const Piece& piece = pieces.begin()[pattern[++at] - '0'];
    if (mark != '#') text += piece.type;
    if (mark == '$' && !piece.type.empty()) text += ' ';
    if (mark != '^') text += piece.text;
  }
  return text;
}

std::string typed_list(const std::vector<Value>& values) {
  return listed(values, [](const Value& value) { return fill("$0", {value}); });
}

Value number(const Type& type, std::int64_t value) {
  if (type.lanes == 0) return {type, std::to_string(value)};
  return {type, '<' + typed_list(std::vector(type.lanes, number(type.lane(), value))) + '>'};
}

}  // namespace rootwalk::random
