// Statements on numbers, vectors and aggregates. Operands that could make an operation undefined
// are first brought into range.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "random/statements.h"

namespace rootwalk::random {
namespace {

Value any_integer(Builder& b) {
  return b.existing([](const Type& type) { return type.kind == Kind::Integer; }, random_integer);
}

Value any_floating(Builder& b) {
  return b.existing([](const Type& type) { return type.kind == Kind::Floating; }, random_floating);
}

Value any_vector(Builder& b) {
  return b.existing([](const Type& type) { return type.lanes > 0; },
                    [](Dice& dice) {
                      const Type lane = dice.among({random_reference, random_reference,
                                                    random_integer, random_floating})(dice);
                      return lane.with_lanes(dice.among({2, 2, 3, 4}));
                    });
}

Type flags_for(const Value& value) { return integer(1, value.type.lanes); }

void call_overloaded(Builder& b, const std::string& name, const std::vector<Value>& arguments) {
  const Type& type = arguments[0].type;
  b.keep(b.call_intrinsic(type, name + '.' + type.mangled(), arguments));
}

void binary(Builder& b) {
  const Value left = any_integer(b);
  const char* opcode = b.dice.among({"add", "add", "sub", "mul", "and", "or", "xor"});
  const Value right = b.dice.chance(30) ? b.constant(left.type) : b.operand(left.type);
  b.keep(b.emit(left.type, "$0 $1, #2", {opcode, left, right}));
}

// The promises hold, because the operands are widened first.
void binary_with_flags(Builder& b) {
  const Type type = integer(b.dice.among({16, 32, 32, 64, 64, 65, 128}));
  const bool is_signed = b.dice.chance(50);
  const auto widened = [&] {
    const Value narrow = b.operand(integer(b.dice.among({1, type.bits / 4, type.bits / 2})));
    return b.emit(type, "$0 $1 to $2", {is_signed ? "sext" : "zext", narrow, type});
  };
  if (b.dice.chance(70)) {
    const char* opcode = is_signed ? b.dice.among({"add nsw", "sub nsw", "mul nsw"})
                                   : b.dice.among({"add nuw", "mul nuw", "sub nsw"});
    b.keep(b.emit(type, "$0 $1, #2", {opcode, widened(), widened()}));
    return;
  }
  const Value scaled = b.emit(type, "shl $0 $1, 3", {is_signed ? "nsw" : "nuw", widened()});
  const char* opcode =
      b.dice.among({"or disjoint", "ashr exact", type.bits > 64 ? "lshr exact" : "sdiv exact"});
  b.keep(b.emit(type, "$0 $1, 2", {opcode, scaled}));
}

void shift(Builder& b) {
  const Value left = any_integer(b);
  const Type& type = left.type;
  Value amount = number(type, b.dice.below(type.bits));
  if (b.dice.chance(50)) {
    const int mask = static_cast<int>(std::bit_floor<unsigned>(type.bits)) - 1;
    amount = b.emit(type, "and $0, #1", {b.operand(type), number(type, mask)});
    if (mask + 1 < type.bits && b.dice.chance(50)) {
      amount = b.emit(type, "sub $0, #1", {number(type, type.bits - 1), amount});
    }
  }
  b.keep(b.emit(type, "$0 $1, #2", {b.dice.among({"shl", "lshr", "ashr"}), left, amount}));
}

// The divisor is neither 0 nor -1.
void divide(Builder& b) {
  const Value any = any_integer(b);
  const Value left = b.convert(any, std::clamp(any.type.bits, 2, 64));
  const Type& type = left.type;
  Value right = b.constant(type.lane());
  if (right.name == "0" || right.name == "-1" || b.dice.chance(40)) {
    right = b.operand(type);
    const Value next = b.emit(type, "add $0, #1", {right, number(type, 1)});
    const Value is_safe = b.emit(flags_for(left), "icmp ugt $0, #1", {next, number(type, 1)});
    right = b.emit(type, "select $0, $1, $2", {is_safe, right, number(type, 1)});
  } else {
    right = number(type, std::stoll(right.name));
  }
  b.keep(b.emit(type, "$0 $1, #2", {b.dice.among({"udiv", "sdiv", "urem", "srem"}), left, right}));
}

void compare(Builder& b) {
  const bool is_floating = b.dice.chance(30);
  const Value left = is_floating ? any_floating(b) : any_integer(b);
  const char* predicate =
      is_floating
          ? b.dice.among({"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt",
                          "uge", "ult", "ule", "une", "uno", "true"})
          : b.dice.among({"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"});
  b.keep(b.emit(flags_for(left), "$0 $1 $2, #3",
                {is_floating ? "fcmp" : "icmp", predicate, left, b.operand(left.type)}));
}

void select(Builder& b) {
  const Value first = b.any_value();
  const bool by_lane = b.dice.chance(50) && first.type.lanes;
  b.keep(b.emit(
      first.type, "select $0, $1, $2",
      {by_lane ? b.operand(flags_for(first)) : b.condition(), first, b.operand(first.type)}));
}

void freeze(Builder& b) {
  const Value value = b.any_value();
  b.keep(b.emit(value.type, "freeze $0", {value}));
}

void resize(Builder& b) {
  const Value value = any_integer(b);
  b.keep(b.convert(value, random_width(b.dice)));
}

void bit_cast(Builder& b) {
  const Value value =
      b.without_nan(b.existing([](const Type& type) { return type.is_number(); }, random_floating));
  const int bits = value.type.bits * std::max(value.type.lanes, 1);
  const int lane = b.dice.among({1, 8, 16, 32, 32, 64, 64, bits, bits});
  if (bits % lane != 0 || lane > 128 || bits / lane > 16) return;
  const bool is_floating = b.dice.chance(50) && (lane == 32 || lane == 64);
  const Type type = (is_floating ? floating : integer)(lane, bits == lane ? 0 : bits / lane);
  b.keep(b.emit(type, "bitcast $0 to $1", {value, type}));
}

void integer_intrinsic(Builder& b) {
  const Value x = any_integer(b);
  const Type& type = x.type;
  const int roll = b.dice.below(6);
  if (roll == 0) {
    call_overloaded(b, b.dice.among({"abs", "ctlz", "cttz"}), {x, number(integer(1), 0)});
  } else if (roll == 1) {
    call_overloaded(b, b.dice.among({"ctpop", "bitreverse", type.bits % 16 ? "ctpop" : "bswap"}),
                    {x});
  } else if (roll == 2) {
    const char* name = b.dice.among({"fshl", "fshr"});
    call_overloaded(b, name, {x, b.dice.chance(40) ? x : b.operand(type), b.operand(type)});
  } else if (roll == 3) {
    const Type result = integer(b.dice.among({2, 8, 32, 64}), type.lanes);
    const std::string name =
        fill("$0.$1.$2", {b.dice.among({"scmp", "ucmp"}), result.mangled(), type.mangled()});
    b.keep(b.call_intrinsic(result, name, {x, b.operand(type)}));
  } else {
    const char* name = b.dice.among(
        {"smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"});
    call_overloaded(b, name, {x, b.operand(type)});
  }
}

void with_overflow(Builder& b) {
  const Value x = any_integer(b);
  const Type pair{.kind = Kind::Struct, .members = {x.type, flags_for(x)}};
  const char* name = b.dice.among({"sadd", "uadd", "ssub", "usub", "smul", "umul"});
  const Value both = b.call_intrinsic(pair, fill("$0.with.overflow.$1", {name, x.type.mangled()}),
                                      {x, b.operand(x.type)});
  for (const int index : {0, 1}) {
    b.keep(b.emit(pair.members[index], "extractvalue $0, $1", {both, index}));
  }
}

void markers(Builder& b) {
  const Value x = b.operand(integer(b.dice.among({1, 32, 64})));
  call_overloaded(b, "expect", {x, number(x.type, 0)});
  b.effect("call void $0($1)",
           {b.helper("llvm.assume"), b.emit(integer(1), "icmp uge $0, 0", {x})});
}

void floating_arithmetic(Builder& b) {
  const Value x = any_floating(b);
  const Type& type = x.type;
  const int roll = b.dice.below(12);
  if (roll == 0) {
    b.keep(b.emit(type, "fneg $0", {x}));
  } else if (roll == 1) {
    call_overloaded(b, "copysign", {x, b.without_nan(b.operand(type))});
  } else if (roll == 2) {
    call_overloaded(b, "fmuladd", {x, b.operand(type), b.operand(type)});
  } else if (roll < 5) {
    const char* name =
        b.dice.among({"sqrt", "fabs", "fabs", "floor", "ceil", "trunc", "round", "rint"});
    call_overloaded(b, name, {x});
  } else {
    const char* opcode = b.dice.among({"fadd", "fadd", "fsub", "fmul", "fmul", "fdiv", "frem"});
    b.keep(b.emit(type, "$0 $1, #2", {opcode, x, b.operand(type)}));
  }
}

// Adding zero leaves no negative zero and no signalling NaN, for which the answer is not specified.
void floating_extreme(Builder& b) {
  const auto tamed = [&](const Value& x) {
    return b.emit(x.type, "fadd $0, zeroinitializer", {x});
  };
  const Value x = tamed(any_floating(b));
  if (x.type.lanes && b.dice.chance(50)) {
    const char* name = b.dice.among({"vector.reduce.fmin.", "vector.reduce.fmax."});
    b.keep(b.call_intrinsic(x.type.lane(), name + x.type.mangled(), {x}));
  } else if (b.dice.chance(70)) {
    const char* name = b.dice.among({"minnum", "maxnum"});
    call_overloaded(b, name, {x, tamed(b.operand(x.type))});
  } else {
    const Value classes = number(integer(32), 4 * b.dice.below(256) + b.dice.among({0, 3}));
    b.keep(b.call_intrinsic(flags_for(x), "is.fpclass." + x.type.mangled(), {x, classes}));
  }
}

void to_floating(Builder& b) {
  const Value x = b.dice.chance(60) ? any_integer(b) : any_floating(b);
  const bool is_integer = x.type.kind == Kind::Integer;
  const Type type = floating(is_integer ? b.dice.among({32, 64}) : 96 - x.type.bits, x.type.lanes);
  const char* opcode = is_integer        ? b.dice.among({"sitofp", "uitofp"})
                       : type.bits == 64 ? "fpext"
                                         : "fptrunc";
  b.keep(b.emit(type, "$0 $1 to $2", {opcode, x, type}));
}

// What the integer can't hold becomes 0 first.
void to_integer(Builder& b) {
  Value x = any_floating(b);
  const Type type = integer(random_width(b.dice), x.type.lanes);
  const bool is_signed = b.dice.chance(50);
  const Value size = b.call_intrinsic(x.type, "fabs." + x.type.mangled(), {x});
  const double limit = std::ldexp(1.0, std::min(type.bits - is_signed, 127));
  Value bound{x.type.lane(), fmt::format("0x{:016X}", std::bit_cast<std::uint64_t>(limit))};
  if (type.lanes) bound.name = '<' + typed_list(std::vector(type.lanes, bound)) + '>';
  const Value is_small = b.emit(flags_for(x), "fcmp olt $0, #1", {size, bound});
  x = b.emit(x.type, "select $0, $1, ^1 zeroinitializer", {is_small, is_signed ? x : size});
  b.keep(b.emit(type, "$0 $1 to $2", {is_signed ? "fptosi" : "fptoui", x, type}));
}

Value lane_index(Builder& b, int lanes) {
  if (b.dice.chance(65)) return number(integer(32), b.dice.below(lanes));
  return b.small_number(static_cast<int>(std::bit_floor<unsigned>(lanes)) - 1);
}

void use_lane(Builder& b) {
  const Value vector = any_vector(b);
  const Type& type = vector.type;
  if (b.dice.chance(50)) {
    b.keep(b.emit(type.lane(), "extractelement $0, $1", {vector, lane_index(b, type.lanes)}));
  } else {
    b.keep(b.emit(type, "insertelement $0, $1, $2",
                  {vector, b.operand(type.lane()), lane_index(b, type.lanes)}));
  }
}

void shuffle(Builder& b) {
  const Value first = any_vector(b);
  const bool has_second = b.dice.chance(70);
  const Value second = has_second ? b.operand(first.type) : Value{first.type, "poison"};
  std::vector<Value> mask(b.dice.chance(60) ? first.type.lanes : b.dice.between(1, 4));
  for (Value& lane : mask) lane = number(integer(32), b.dice.below(first.type.lanes << has_second));
  const int lanes = static_cast<int>(mask.size());
  b.keep(b.emit(first.type.with_lanes(lanes), "shufflevector $0, $1, <$2 x i32> <$3>",
                {first, second, lanes, typed_list(mask)}));
}

void reduce(Builder& b) {
  const Value vector = any_vector(b);
  const Type lane = vector.type.lane();
  if (!lane.is_number()) return;
  const bool is_integer = lane.kind == Kind::Integer;
  const char* name =
      is_integer ? b.dice.among({"add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"})
                 : b.dice.among({"fadd", "fmul"});
  const auto arguments = is_integer ? std::vector{vector} : std::vector{b.operand(lane), vector};
  b.keep(b.call_intrinsic(lane, fill("vector.reduce.$0.$1", {name, vector.type.mangled()}),
                          arguments));
}

void use_member(Builder& b) {
  const Value whole =
      b.existing([](const Type& type) { return type.is_aggregate(); }, random_aggregate);
  Type member = whole.type;
  std::string path;
  do {
    const int index = b.dice.below(static_cast<int>(member.members.size()));
    member = Type(member.members[index]);
    path += fill(", $0", {index});
  } while (member.is_aggregate() && b.dice.chance(60));
  b.keep(b.dice.chance(50)
             ? b.emit(member, "extractvalue $0$1", {whole, path})
             : b.emit(whole.type, "insertvalue $0, $1$2", {whole, b.operand(member), path}));
}

constexpr Statement statements[] = {
    {16, binary},
    {4, binary_with_flags},
    {1, floating_extreme},
    {6, shift},
    {4, divide},
    {4, compare},
    {8, select},
    {1, freeze},
    {4, resize},
    {2, bit_cast},
    {5, integer_intrinsic},
    {2, with_overflow},
    {1, markers},
    {6, floating_arithmetic},
    {2, to_floating},
    {2, to_integer},
    {6, use_lane},
    {3, shuffle},
    {1, reduce},
    {3, use_member},
};

}  // namespace

std::span<const Statement> arithmetic_statements() { return statements; }

}  // namespace rootwalk::random
