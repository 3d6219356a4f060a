// The generator's types: LLVM's, and for a reference also what is known of where it points.
//
// Every object has the same layout, four pointer fields and then 64 raw bytes. A derived pointer's
// type bounds its distance from its base, to within `widest_span`. It may lie far outside the
// object, and still the generator can always step from it to 32 raw bytes that are safe to use.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "random/dice.h"

namespace rootwalk::random {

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

  bool is_number() const { return kind <= Kind::Floating; }
  bool is_aggregate() const { return kind >= Kind::Struct; }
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

}  // namespace rootwalk::random
