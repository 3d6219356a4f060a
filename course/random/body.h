// The body of a random function as it is being written, and the statements that write it.
//
// A Body holds the lines so far, and the values that may be used at the point that they have
// reached. A statement picks its operands among those values, adds some lines, and *keeps* the
// results that are worth using again. In the end most of what was kept is printed.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "course/random/generator.h"

namespace rootwalk::random {

// ---- What the functions of one program know of each other ----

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

// Adds a function of the *library* (@new, @rw_collect, @printf and so on) to the declarations, with
// all that it calls. A module has only those that it needs, so that a shrunk program is short.
void declare_from_library(std::set<std::string>& declarations, std::string_view name);

// ---- One function ----

// A line as our compiler gets it, and as the oracle does (see Module in generator.h). They differ
// where the line needs a compiler that knows of collection, as a deopt bundle does.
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
  void differ(std::string text, std::string oracle_text);     // Either may be empty.
  void keep(Value value);
  Value call_intrinsic(Type result, const std::string& name, const std::vector<Value>& arguments);
  std::string stack_cell(const std::string& type);  // Gives its address.
  std::string library(std::string_view name);       // Declares it, and gives `@name`.

  std::string new_label(std::string_view kind);
  void start_block(const std::string& label);
  const std::string& block() const { return block_; }
  std::vector<Line>& lines() { return lines_; }

  // One of the items that are accepted: the newest, or the one whose key hashes highest. An index
  // would shift when shrinking takes away some other item, but this choice stays the same.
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
  // Somewhere in the raw part of the pointer's object, with room for so many bytes.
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

// Makes the program's output depend on its values, so that a wrong one shows. Prints a digest of
// most of the values from `body.scope[first]` on.
void observe(Body& body, std::size_t first);

// ---- Statements ----

// The numbers of a compound statement's parts. Its lists of statements are 0 and up.
inline constexpr Key phi_types_part = 100;
inline constexpr Key shape_part = 101;

inline constexpr bool may_collect = true;  // For the tables of statements.

struct Statement {
  int weight;  // How often it is chosen, against the others of its table.
  void (*write)(Body&);
  bool may_collect = false;
};

std::span<const Statement> arithmetic_statements();
std::span<const Statement> memory_statements();
std::span<const Statement> call_statements();

// A list of statements. The number tells it from the others in the same part.
void write_statements(Body& body, int list, int least, int most);

// What follows the word `call` or `invoke`, for one of the program's functions: `i64 @f(i8 %a)`.
// Nothing if there is none that can be called here.
struct CallText {
  Type result;
  std::string text;
};
std::optional<CallText> prepare_call(Body& body);

void write_return(Body& body);
void write_deoptimization(Body& body);  // Ends its block.

}  // namespace rootwalk::random
