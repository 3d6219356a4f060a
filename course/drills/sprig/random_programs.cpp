// Random Sprig programs.
//
// Sprig has no types, but a program that mixes its values up has no meaning. So the generator keeps
// types of its own, and is always asked for an expression of a given one. Asked for a number, with
// a variable `a` in scope that is a pair of nil and a function to numbers, it may write
// `((second a) 7)`.
#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "course/drills/sprig/programs.h"
#include "course/random/values.h"
#include "course/steps/sprig.h"
#include "ir/prose.h"

namespace rootwalk::sprig {
namespace {

enum class Shape : std::uint8_t { Number, Nil, Pair, Function };

struct Type {
  Shape shape = Shape::Number;
  std::vector<Type> parts;  // A pair's halves, or a function's parameter and result.

  bool operator==(const Type& other) const { return shape == other.shape && parts == other.parts; }
};

// Whether a value of one type can be made to give one of the other, by taking it apart and calling.
bool leads_to(const Type& from, const Type& to) {
  if (from == to) return true;
  if (from.shape == Shape::Pair && leads_to(from.parts[0], to)) return true;
  return !from.parts.empty() && leads_to(from.parts[1], to);
}

struct Known {
  std::string name;  // Or any other atom.
  Type type;
};

using Visible = std::vector<Known>;

Visible with(Visible visible, const Known& added) {
  std::erase_if(visible, [&](const Known& one) { return one.name == added.name; });
  visible.push_back(added);
  return visible;
}

// Every expression that it writes is an atom. No statement rolls the dice in two arguments of one
// call, since C++ leaves their order open, and a seed must give one program everywhere.
class Author {
 public:
  explicit Author(std::uint64_t seed) : dice_(seed) {}

  std::string program(int size) {
    Visible visible{{"input", {}}};
    std::string text;
    for (int count = dice_.between(2, 4); count > 0; --count) {
      const Known defined = new_variable(2);
      text +=
          fmt::format("let {} = {} in\n", defined.name, expression(defined.type, visible, size));
      visible = with(visible, defined);
    }
    for (const Known& one : visible) {
      if (one.name != "input") text += fmt::format("print {};\n", digest(one.name, one.type));
    }
    return text + "nil";
  }

 private:
  Type new_type(int depth) {
    if (depth == 0 || dice_.chance(25)) return {dice_.chance(90) ? Shape::Number : Shape::Nil};
    return {dice_.among({Shape::Pair, Shape::Function}),
            {new_type(depth - 1), new_type(depth - 1)}};
  }

  // There are few names, so that some hide others.
  Known new_variable(int depth) {
    return {dice_.among({"a", "b", "c", "d", "e", "f"}), new_type(depth)};
  }

  std::string expression(const Type& type, const Visible& visible, int size) {
    if (size <= 0) return use(type, visible, size);
    switch (dice_.below(8)) {
      case 0: return let(type, visible, size - 1);
      case 1: return conditional(type, visible, size - 1);
      case 2: return recursion(type, visible, size - 1);
      case 3: return extract(type, visible, size - 1);
      case 4: return use(type, visible, size - 1);
      default: return construct(type, visible, size - 1);
    }
  }

  std::string let(const Type& type, const Visible& visible, int size) {
    const Known defined = new_variable(2);
    const std::string value = expression(defined.type, visible, size / 2);
    return fmt::format("(let {} = {} in {})", defined.name, value,
                       expression(type, with(visible, defined), size / 2));
  }

  std::string conditional(const Type& type, const Visible& visible, int size) {
    const std::string condition = test(visible, size / 3);
    const std::string yes = expression(type, visible, size / 3);
    return fmt::format("(if {} then {} else {})", condition, yes,
                       expression(type, visible, size / 3));
  }

  // Nothing else calls `go`, so it ends.
  std::string recursion(const Type& type, const Visible& visible, int size) {
    const Visible inside = with(visible, {"n", {}});
    const std::string base = expression(type, inside, 0);
    const std::string step = expression(type, with(inside, {"r", type}), size / 2);
    return fmt::format("(let go n = if n < 1 then {} else let r = go (n - 1) in {} in go {})", base,
                       step, dice_.between(1, 3));
  }

  // Gets the value out of a variable, if one will give it.
  std::string use(const Type& type, const Visible& visible, int size) {
    Visible useful = visible;
    std::erase_if(useful, [&](const Known& one) { return !leads_to(one.type, type); });
    // An argument may use a variable in its turn. That must stop somewhere.
    if (useful.empty() || size < -1 || dice_.chance(15)) return construct(type, visible, size);
    return take_apart(useful[dice_.below(static_cast<int>(useful.size()))], type, visible,
                      size - 1);
  }

  // Makes a pair or a function, only to get the value out of it.
  std::string extract(const Type& type, const Visible& visible, int size) {
    const Type whole{dice_.among({Shape::Pair, Shape::Function}), {new_type(1), type}};
    return take_apart({expression(whole, visible, size / 2), whole}, type, visible, size / 2);
  }

  std::string take_apart(const Known& from, const Type& type, const Visible& visible, int size) {
    if (from.type == type) return from.name;
    const std::vector<Type>& parts = from.type.parts;
    Known part{fmt::format("(second {})", from.name), parts[1]};
    if (from.type.shape == Shape::Function) {
      part.name = fmt::format("({} {})", from.name, expression(parts[0], visible, size));
    } else if (leads_to(parts[0], type) && (!leads_to(parts[1], type) || dice_.chance(50))) {
      part = {fmt::format("(first {})", from.name), parts[0]};
    }
    return take_apart(part, type, visible, size);
  }

  std::string construct(const Type& type, const Visible& visible, int size) {
    switch (type.shape) {
      case Shape::Number: return arithmetic(visible, size);
      case Shape::Nil: return "nil";
      case Shape::Pair: {
        const int half = std::min(size, size / 2);  // A size below 0 must not rise; see `use`.
        const std::string first = expression(type.parts[0], visible, half);
        return fmt::format("({}, {})", first, expression(type.parts[1], visible, half));
      }
      case Shape::Function: {
        const Known parameter{new_variable(0).name, type.parts[0]};
        return fmt::format("(fun {} -> {})", parameter.name,
                           expression(type.parts[1], with(visible, parameter), size));
      }
    }
    return {};
  }

  // Most are small. The rest show up a compiler that drops some bits, or lets a difference
  // overflow.
  std::string number() {
    if (dice_.chance(70)) return std::to_string(dice_.below(20));
    const std::int64_t one_high_bit = std::int64_t{1} << dice_.between(31, 61);
    const std::int64_t nearly_greatest = greatest_number - dice_.below(3);
    const auto any = static_cast<std::int64_t>(dice_.next() & greatest_number);
    const std::string digits = std::to_string(dice_.among({one_high_bit, nearly_greatest, any}));
    return dice_.chance(50) ? digits : fmt::format("(0 - {})", digits);
  }

  std::string arithmetic(const Visible& visible, int size) {
    if (size <= 0) return number();
    if (dice_.chance(20)) return fmt::format("(print {})", expression({}, visible, size));
    if (dice_.chance(20)) return test(visible, size);
    return binary(dice_.among({"+", "-", "*"}), {}, visible, size);
  }

  std::string test(const Visible& visible, int size) {
    const Type type = new_type(1);
    if (type.shape == Shape::Number) return binary(dice_.among({"<", "=="}), type, visible, size);
    if (type.shape == Shape::Pair) return binary("==", type, visible, size);
    return fmt::format("(is_number {})", expression(new_type(1), visible, size));
  }

  std::string binary(const char* sign, const Type& type, const Visible& visible, int size) {
    const std::string left = expression(type, visible, size / 2);
    return fmt::format("({} {} {})", left, sign, expression(type, visible, size / 2));
  }

  // A number that depends on every part of the value.
  std::string digest(const std::string& value, const Type& type) {
    switch (type.shape) {
      case Shape::Number: return value;
      case Shape::Nil: return fmt::format("({} == nil)", value);
      case Shape::Pair: {
        const std::string first = digest(fmt::format("(first {})", value), type.parts[0]);
        return fmt::format("({} * 31 + {})", first,
                           digest(fmt::format("(second {})", value), type.parts[1]));
      }
      case Shape::Function:
        return digest(fmt::format("({} {})", value, construct(type.parts[0], {}, 0)),
                      type.parts[1]);
    }
    return {};
  }

  random::Dice dice_;
};

// Breaks each long line at spaces, so that a verdict can show it.
std::string wrapped(std::string_view text) {
  constexpr std::size_t widest = 90;
  std::string result;
  for (std::string_view line : split(text, "\n")) {
    while (line.size() > widest) {
      const std::size_t space = line.rfind(' ', widest);
      result += fmt::format("{}\n    ", line.substr(0, space));
      line.remove_prefix(space + 1);
    }
    result += fmt::format("{}\n", line);
  }
  return result;
}

}  // namespace

std::string random_program(std::uint64_t seed, int size) {
  return wrapped(Author(seed).program(size));
}

}  // namespace rootwalk::sprig
