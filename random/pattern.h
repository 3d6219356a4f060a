// Values as text, and the patterns with holes that the generator writes its lines from.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "random/dice.h"
#include "random/type.h"

namespace rootwalk::random {

struct Value {
  Type type;
  std::string name;  // Or a constant.
  Key key = 0;
};

// What fills a hole in a pattern. For the first of them, `$0` is a value with its type, `#0` is the
// value alone, and `^0` is its type alone. Anything else fills `$0` as itself.
struct Piece {
  Piece(const Value& value) : type(value.type.text()), text(value.name) {}
  Piece(const Type& type) : text(type.text()) {}
  Piece(std::string text) : text(std::move(text)) {}
  Piece(const char* text) : text(text) {}
  Piece(int number) : text(std::to_string(number)) {}

  std::string type;
  std::string text;
};
// Braces, unlike a call's arguments, are evaluated in order by every compiler.
using Pieces = std::initializer_list<Piece>;
std::string fill(std::string_view pattern, Pieces pieces);
std::string typed_list(const std::vector<Value>& values);  // `i32 %a, i8 7`

// An integer, in each lane if the type is a vector.
Value number(const Type& type, std::int64_t value);

}  // namespace rootwalk::random
