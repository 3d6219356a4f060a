// Writes one random function, and knows which values may be used at the point it has reached.
#pragma once

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "random/dice.h"
#include "random/generator.h"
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

  bool copies_arguments() const {
    return std::any_of(parameters.begin(), parameters.end(), [](const Parameter& parameter) {
      return parameter.passing == Passing::ByValue;
    });
  }
};

// Memory that is only ever used as one type: a stack cell or a global.
struct Cell {
  Key key = 0;
  Type type;
  std::string name;
  bool is_array = false;  // Of two.
};

struct Line {
  std::string text;
  std::string oracle_text;
};

// What the functions of one program share.
struct Program {
  const Recipe& recipe;
  Module& module;
  std::set<std::string>& declarations;  // Or whole definitions.
  std::vector<Signature> functions;     // Those that are finished, so there is no recursion.
  std::vector<Cell> globals;

  bool includes(Key part);  // Notes that the part exists, unless the recipe omits it.
};

// Adds one of the runtime's functions, or of the helpers that all programs share, to a module.
void declare_helper(std::set<std::string>& declarations, std::string_view name);

class Builder {
 public:
  Builder(Program& program, Signature signature);

  Program& program;
  const Signature signature;
  Dice dice;
  std::vector<Cell> cells;
  std::vector<std::string> allocas;  // For the start of the entry block.
  std::vector<Value> scope;          // Each dominates this point, and is neither poison nor undef.
  int flatness = 82;                 // The percentage of outermost statements that hold no others.
  int depth = 0;                     // Of statements.
  int loop_depth = 0;
  bool is_unwinding = false;  // In a cleanup, which must reach its `resume`.

  // Runs `write` with the dice of the part that has this number within the current part.
  void within(Key number, const std::function<void()>& write);
  // The same, unless the recipe omits that part. Returns whether it ran.
  bool part(Key number, const std::function<void()>& write);

  // Instructions. A value enters the scope only if it is kept.
  Value fresh(Type type);
  Value emit(Type type, std::string_view pattern, Pieces pieces = {});
  void effect(std::string_view pattern, Pieces pieces = {});
  void differ(std::string text, std::string oracle_text);
  void keep(Value value);
  Value call_intrinsic(Type result, const std::string& name, const std::vector<Value>& arguments);
  std::string stack_cell(const std::string& type);  // Gives its address.
  std::string helper(std::string_view name);        // Declares it, and gives `@name`.

  std::string new_label(std::string_view kind);
  void start_block(const std::string& label);
  const std::string& block() const { return block_; }
  std::vector<Line>& lines() { return lines_; }

  // One of the items. The choice changes only if that item goes away.
  template <class Item, class Accept>
  std::optional<Item> pick(const std::vector<Item>& items, Accept accept) {
    const std::uint64_t salt = dice.next();
    const bool wants_newest = dice.chance(40);
    const Item* best = nullptr;
    for (const Item& item : items) {
      if (!accept(item)) continue;
      if (!best || wants_newest || mix(salt, item.key) > mix(salt, best->key)) best = &item;
    }
    return best ? std::optional(*best) : std::nullopt;
  }

  // Operands. These may add instructions, but no blocks.
  Value operand(const Type& type);
  Value constant(const Type& type) { return {type, random_constant(dice, type)}; }
  // A value in scope whose type is accepted, or else one of the fallback's type.
  Value existing(const std::function<bool(const Type&)>& accept, Type (*fallback)(Dice&));
  Value any_value();
  Value any_pointer();  // A base or a derived pointer; not a vector.
  Value condition();
  Value small_number(int mask, int lanes = 0);  // An i64 from 0 to the mask.
  Value convert(const Value& value, int bits);  // From integer to integer.
  Value without_nan(const Value& value);        // A NaN's bits are not specified.
  Value raw_address(const Value& pointer, int bytes);

  // Prints a digest of most of the values that entered the scope since it had this size.
  void observe(std::size_t first);

 private:
  Value make(const Type& type);
  Value make_from_members(const Type& type);
  Value digest(const Value& value);

  Key key_;
  std::uint32_t kept_ = 0;  // In the current part.
  int names_ = 0;
  std::string block_ = "entry";
  std::vector<Line> lines_;
};

// An integer, in each lane if the type is a vector.
Value number(const Type& type, std::int64_t value);

}  // namespace rootwalk::random
