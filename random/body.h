// The body of a random function as it is being written: its lines so far, and the values that may
// be used at the point that it has reached.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "random/dice.h"
#include "random/pattern.h"
#include "random/program.h"

namespace rootwalk::random {

// The oracle gets its own version of a line that only a compiler with a collector can take.
struct Line {
  std::string text;
  std::string oracle_text;
};

class Body {
 public:
  Body(Program& program, Signature signature);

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
  void effect(std::string_view pattern, Pieces pieces = {});  // One with no result.
  void differ(std::string text, std::string oracle_text);
  void keep(Value value);
  Value call_intrinsic(Type result, const std::string& name, const std::vector<Value>& arguments);
  std::string stack_cell(const std::string& type);  // Gives its address.
  std::string library(std::string_view name);       // Declares it, and gives `@name`.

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

 private:
  Value make(const Type& type);
  Value make_from_members(const Type& type);

  Key key_;
  std::uint32_t kept_ = 0;  // In the current part.
  int names_ = 0;
  std::string block_ = "entry";
  std::vector<Line> lines_;
};

}  // namespace rootwalk::random
