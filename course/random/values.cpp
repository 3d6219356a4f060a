#include "course/random/values.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace rootwalk::random {
namespace {

// Small numbers, the edges of the type, and powers of two, besides any bits at all.
std::string random_integer_constant(Dice& dice, int bits) {
  using Wide = unsigned __int128;
  const Wide power = Wide{1} << dice.below(bits);
  const Wide sign = Wide{1} << (bits - 1);
  const Wide upper = dice.next();
  const Wide any = upper << 64 | dice.next();
  const Wide small = dice.between(-4, 12);
  const Wide choice =
      dice.among({small, small, any % 300, any, any, power, power - 1, -power, sign, sign - 1});
  const Wide mask = sign + (sign - 1);
  return choice & sign ? fmt::format("-{}", -choice & mask) : fmt::format("{}", choice & mask);
}

std::string random_floating_constant(Dice& dice, int bits) {
  const double plain = dice.between(-2000, 2000) / 16.0;
  const double scaled = std::ldexp(plain / 3, dice.between(-20, 66));
  const double odd = dice.among<double>({0.0, -0.0, 1.0, INFINITY, -INFINITY, NAN, 1e-40});
  const double value = dice.among({plain, plain, plain, scaled, odd});
  const double rounded = bits == 32 ? static_cast<float>(value) : value;
  return fmt::format("0x{:016X}", std::bit_cast<std::uint64_t>(rounded));
}

}  // namespace

bool Type::holds_references() const {
  return is_reference() || std::any_of(members.begin(), members.end(),
                                       [](const Type& type) { return type.holds_references(); });
}

bool Type::fits(const Type& wanted) const {
  const bool is_kind = kind == wanted.kind || (kind == Kind::Base && wanted.is_reference());
  return is_kind && bits == wanted.bits && lanes == wanted.lanes && wanted.low <= low &&
         high <= wanted.high &&
         std::equal(members.begin(), members.end(), wanted.members.begin(), wanted.members.end(),
                    [](const Type& a, const Type& b) { return a.fits(b); });
}

Type Type::with_lanes(int count) const { return {kind, bits, count, low, high}; }

Type Type::moved(int least, int most) const {
  return {Kind::Derived, bits, lanes, low + least, high + most};
}

Type Type::without_derived() const {
  if (kind == Kind::Derived) return base(lanes);
  Type type = *this;
  for (Type& member : type.members) member = member.without_derived();
  return type;
}

std::string Type::text() const {
  if (lanes) return fmt::format("<{} x {}>", lanes, lane().text());
  switch (kind) {
    case Kind::Integer: return fmt::format("i{}", bits);
    case Kind::Floating: return bits == 32 ? "float" : "double";
    case Kind::Array: return fmt::format("[{} x {}]", members.size(), members[0].text());
    case Kind::Struct:
      return "{ " + listed(members, [](const Type& type) { return type.text(); }) + " }";
    case Kind::Base:
    case Kind::BaseOrNull:
    case Kind::Derived: break;
  }
  return "ptr addrspace(1)";
}

std::string Type::mangled() const {
  if (lanes) return fmt::format("v{}{}", lanes, lane().mangled());
  return is_reference() ? "p1" : fmt::format("{}{}", kind == Kind::Integer ? 'i' : 'f', bits);
}

int random_width(Dice& dice) {
  return dice.chance(22) ? dice.between(1, 128) : dice.among({1, 8, 16, 32, 32, 64, 64, 64, 128});
}

int random_lanes(Dice& dice) {
  return dice.chance(3) ? 16 : dice.among({1, 2, 2, 2, 2, 2, 3, 4, 4, 8});
}

Type random_integer(Dice& dice) {
  if (dice.chance(88)) return integer(random_width(dice));
  const int bits = dice.chance(10) ? random_width(dice) : dice.among({1, 8, 16, 32, 32, 64, 64});
  return integer(bits, random_lanes(dice));
}

Type random_floating(Dice& dice) {
  const int bits = dice.among({32, 64, 64});
  return floating(bits, dice.chance(18) ? random_lanes(dice) : 0);
}

Type random_reference(Dice& dice) {
  const int lanes = dice.chance(20) ? dice.among({1, 2, 2, 2, 2, 3, 4}) : 0;
  if (dice.chance(45)) return dice.chance(75) ? base(lanes) : base_or_null(lanes);
  const int low = dice.among({0, 0, 0, raw_start, raw_start, -24, -200, 5000});
  return base(lanes).moved(low, low + widest_span);
}

Type random_aggregate(Dice& dice) {
  Type type{dice.chance(75) ? Kind::Struct : Kind::Array};
  for (int left = dice.among({1, 2, 2, 2, 3, 4}); left > 0; --left) {
    const bool repeats = type.kind == Kind::Array && !type.members.empty();
    type.members.push_back(repeats ? type.members[0] : random_type(dice));
  }
  return type;
}

Type random_type(Dice& dice) {
  const int roll = dice.below(100);
  if (roll < 42) return random_integer(dice);
  if (roll < 55) return random_floating(dice);
  return roll < 94 ? random_reference(dice) : random_aggregate(dice);
}

std::string random_constant(Dice& dice, const Type& type) {
  if (type.lanes == 0 && type.kind == Kind::Integer) {
    return random_integer_constant(dice, type.bits);
  }
  if (type.lanes == 0 && type.kind == Kind::Floating) {
    return random_floating_constant(dice, type.bits);
  }
  if (dice.chance(10)) return "zeroinitializer";
  const std::string members = listed(
      type.lanes ? std::vector(type.lanes, type.lane()) : type.members,
      [&](const Type& member) { return member.text() + ' ' + random_constant(dice, member); });
  if (type.lanes) return '<' + members + '>';
  return type.kind == Kind::Array ? '[' + members + ']' : "{ " + members + " }";
}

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
