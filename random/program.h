// What the functions of one random program know of each other and share.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "random/generator.h"
#include "random/pattern.h"

namespace rootwalk::random {

enum class Passing : std::uint8_t { Plain, SignExtended, ZeroExtended, ByValue };

struct Parameter : Value {
  Passing passing = Passing::Plain;  // ByValue: its name is the address of a copy.

  std::string text(const std::string& value) const;  // The same at the definition and each call.
};

struct Signature {
  Key key = 0;
  std::string name;
  std::string convention;
  bool is_leaf = false;
  Type result;
  std::vector<Parameter> parameters;  // The first is a base.

  bool copies_arguments() const;
};

// Memory that is only ever used as one type: a stack cell or a global.
struct Cell {
  Key key = 0;
  Type type;
  std::string name;
  bool is_array = false;  // Of two.
};

struct Program {
  const Recipe& recipe;
  Module& module;
  std::set<std::string>& declarations;  // Or whole definitions.
  std::vector<Signature> functions;     // Those that are finished, so there is no recursion.
  std::vector<Cell> globals;

  bool includes(Key part);  // Notes that the part exists, unless the recipe omits it.
};

}  // namespace rootwalk::random
