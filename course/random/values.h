// What a random program is written with: dice, types, values, and patterns for its lines of text.
//
// The generator writes text, and includes nothing of the compiler that it tests. For example,
// fill("add $0, #1", {a, b}) gives `add i32 %a, %b`.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace rootwalk::random {

// ---- Random choices that are the same on every machine ----

// Identifies a part of a program, and is the seed of that part's dice; see generator.h.
using Key = std::uint64_t;

// SplitMix64's finalizer, over two numbers.
constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  std::uint64_t x = a + 0x9E3779B97F4A7C15 * (b + 1);
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : seed_(seed) {}

  std::uint64_t next() { return mix(~seed_, rolls_++); }
  int below(int limit) { return static_cast<int>(next() % limit); }
  int between(int least, int most) { return least + below(most - least + 1); }
  bool chance(int percent) { return below(100) < percent; }
  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[next() % choices.size()];
  }

 private:
  std::uint64_t seed_;
  std::uint64_t rolls_ = 0;
};

// ---- Types: LLVM's, and for a reference also what is known of where it points ----
//
// Every object has the same layout: four pointer fields, and then 64 raw bytes. A derived pointer's
// type says how far it is from its base, to within `widest_span` bytes. So even from a pointer far
// outside its object, the generator can step to 32 raw bytes that are safe to use.

inline constexpr int pointer_fields = 4;
inline constexpr int raw_start = 8 * pointer_fields;
inline constexpr int raw_end = raw_start + 64;
inline constexpr int widest_span = 32;

enum class Kind : std::uint8_t { Integer, Floating, Base, BaseOrNull, Derived, Struct, Array };

struct Type {
  Kind kind = Kind::Integer;
  int bits = 64;
  int lanes = 0;  // 0 for a scalar.
  int low = 0;    // The least and the greatest distance from the base.
  int high = 0;
  std::vector<Type> members;  // An array's are all the same.

  bool is_number() const { return kind == Kind::Integer || kind == Kind::Floating; }
  bool is_aggregate() const { return kind == Kind::Struct || kind == Kind::Array; }
  bool is_reference() const { return !is_number() && !is_aggregate(); }
  bool points_at_object() const { return kind == Kind::Base || kind == Kind::Derived; }
  bool holds_references() const;
  bool fits(const Type& wanted) const;  // Whether it can stand wherever `wanted` is needed.

  Type with_lanes(int count) const;
  Type lane() const { return with_lanes(0); }
  Type moved(int least, int most) const;  // After address arithmetic.
  Type without_derived() const;           // What may be passed, returned or stored.

  std::string text() const;     // `<2 x i32>`
  std::string mangled() const;  // `v2i32`
};

inline Type integer(int bits, int lanes = 0) { return {Kind::Integer, bits, lanes}; }
inline Type floating(int bits, int lanes = 0) { return {Kind::Floating, bits, lanes}; }
inline Type base(int lanes = 0) { return {Kind::Base, 64, lanes}; }
inline Type base_or_null(int lanes = 0) { return {Kind::BaseOrNull, 64, lanes}; }

int random_width(Dice& dice);
int random_lanes(Dice& dice);
Type random_integer(Dice& dice);  // These three are sometimes vectors.
Type random_floating(Dice& dice);
Type random_reference(Dice& dice);
Type random_aggregate(Dice& dice);
Type random_type(Dice& dice);

// `print(item)` for each item, with commas between.
template <class Item, class Print>
std::string listed(const std::vector<Item>& items, Print print) {
  std::string text;
  for (const Item& item : items) text += (text.empty() ? "" : ", ") + print(item);
  return text;
}

// The type must hold no references.
std::string random_constant(Dice& dice, const Type& type);

// ---- Values, and patterns ----

struct Value {
  Type type;
  std::string name;  // Or a constant.
  Key key = 0;
};

// What fills a hole in a pattern. If the first piece is the value `i32 %a`, then `$0` stands for
// `i32 %a`, `#0` for `%a` and `^0` for `i32`. A type, a text or a number fills `$0` as itself.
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
