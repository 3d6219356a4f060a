// Statements on numbers, vectors and aggregates. Operands that could make an operation undefined
// are first brought into range.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "course/random/body.h"

namespace rootwalk::random {
namespace {

Value any_integer(Body& body) {
  return body.existing([](const Type& type) { return type.kind == Kind::Integer; }, random_integer);
}

Value any_floating(Body& body) {
  return body.existing([](const Type& type) { return type.kind == Kind::Floating; },
                       random_floating);
}

Value any_vector(Body& body) {
  return body.existing([](const Type& type) { return type.lanes > 0; },
                       [](Dice& dice) {
                         const Type lane = dice.among({random_reference, random_reference,
                                                       random_integer, random_floating})(dice);
                         return lane.with_lanes(dice.among({2, 2, 3, 4}));
                       });
}

Type flags_for(const Value& value) { return integer(1, value.type.lanes); }

void call_overloaded(Body& body, const std::string& name, const std::vector<Value>& arguments) {
  const Type& type = arguments[0].type;
  body.keep(body.call_intrinsic(type, name + '.' + type.mangled(), arguments));
}

void binary(Body& body) {
  const Value left = any_integer(body);
  const char* opcode = body.dice.among({"add", "add", "sub", "mul", "and", "or", "xor"});
  const Value right = body.dice.chance(30) ? body.constant(left.type) : body.operand(left.type);
  body.keep(body.emit(left.type, "$0 $1, #2", {opcode, left, right}));
}

// `nsw`, `nuw`, `exact` and `disjoint` are true here, because the operands are widened first.
void binary_with_flags(Body& body) {
  const Type type = integer(body.dice.among({16, 32, 32, 64, 64, 65, 128}));
  const bool is_signed = body.dice.chance(50);
  const auto widened = [&] {
    const Value narrow = body.operand(integer(body.dice.among({1, type.bits / 4, type.bits / 2})));
    return body.emit(type, "$0 $1 to $2", {is_signed ? "sext" : "zext", narrow, type});
  };
  if (body.dice.chance(70)) {
    const char* opcode = is_signed ? body.dice.among({"add nsw", "sub nsw", "mul nsw"})
                                   : body.dice.among({"add nuw", "mul nuw", "sub nsw"});
    body.keep(body.emit(type, "$0 $1, #2", {opcode, widened(), widened()}));
    return;
  }
  const Value scaled = body.emit(type, "shl $0 $1, 3", {is_signed ? "nsw" : "nuw", widened()});
  const char* opcode =
      body.dice.among({"or disjoint", "ashr exact", type.bits > 64 ? "lshr exact" : "sdiv exact"});
  body.keep(body.emit(type, "$0 $1, 2", {opcode, scaled}));
}

void shift(Body& body) {
  const Value left = any_integer(body);
  const Type& type = left.type;
  Value amount = number(type, body.dice.below(type.bits));
  if (body.dice.chance(50)) {
    const int mask = static_cast<int>(std::bit_floor<unsigned>(type.bits)) - 1;
    amount = body.emit(type, "and $0, #1", {body.operand(type), number(type, mask)});
    if (mask + 1 < type.bits && body.dice.chance(50)) {
      amount = body.emit(type, "sub $0, #1", {number(type, type.bits - 1), amount});
    }
  }
  body.keep(body.emit(type, "$0 $1, #2", {body.dice.among({"shl", "lshr", "ashr"}), left, amount}));
}

// The divisor is neither 0 nor -1.
void divide(Body& body) {
  const Value any = any_integer(body);
  const Value left = body.convert(any, std::clamp(any.type.bits, 2, 64));
  const Type& type = left.type;
  Value right = body.constant(type.lane());
  if (right.name == "0" || right.name == "-1" || body.dice.chance(40)) {
    right = body.operand(type);
    const Value next = body.emit(type, "add $0, #1", {right, number(type, 1)});
    const Value is_safe = body.emit(flags_for(left), "icmp ugt $0, #1", {next, number(type, 1)});
    right = body.emit(type, "select $0, $1, $2", {is_safe, right, number(type, 1)});
  } else {
    right = number(type, std::stoll(right.name));
  }
  body.keep(body.emit(type, "$0 $1, #2",
                      {body.dice.among({"udiv", "sdiv", "urem", "srem"}), left, right}));
}

void compare(Body& body) {
  const bool is_floating = body.dice.chance(30);
  const Value left = is_floating ? any_floating(body) : any_integer(body);
  const char* predicate =
      is_floating
          ? body.dice.among({"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt",
                             "uge", "ult", "ule", "une", "uno", "true"})
          : body.dice.among({"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"});
  body.keep(body.emit(flags_for(left), "$0 $1 $2, #3",
                      {is_floating ? "fcmp" : "icmp", predicate, left, body.operand(left.type)}));
}

void select(Body& body) {
  const Value first = body.any_value();
  const bool by_lane = body.dice.chance(50) && first.type.lanes;
  body.keep(body.emit(first.type, "select $0, $1, $2",
                      {by_lane ? body.operand(flags_for(first)) : body.condition(), first,
                       body.operand(first.type)}));
}

void freeze(Body& body) {
  const Value value = body.any_value();
  body.keep(body.emit(value.type, "freeze $0", {value}));
}

void resize(Body& body) {
  const Value value = any_integer(body);
  body.keep(body.convert(value, random_width(body.dice)));
}

void bit_cast(Body& body) {
  const Value value = body.without_nan(
      body.existing([](const Type& type) { return type.is_number(); }, random_floating));
  const int bits = value.type.bits * std::max(value.type.lanes, 1);
  const int lane = body.dice.among({1, 8, 16, 32, 32, 64, 64, bits, bits});
  if (bits % lane != 0 || lane > 128 || bits / lane > 16) return;
  const bool is_floating = body.dice.chance(50) && (lane == 32 || lane == 64);
  const Type type = (is_floating ? floating : integer)(lane, bits == lane ? 0 : bits / lane);
  body.keep(body.emit(type, "bitcast $0 to $1", {value, type}));
}

void integer_intrinsic(Body& body) {
  const Value x = any_integer(body);
  const Type& type = x.type;
  const int roll = body.dice.below(6);
  if (roll == 0) {
    call_overloaded(body, body.dice.among({"abs", "ctlz", "cttz"}), {x, number(integer(1), 0)});
  } else if (roll == 1) {
    call_overloaded(
        body, body.dice.among({"ctpop", "bitreverse", type.bits % 16 ? "ctpop" : "bswap"}), {x});
  } else if (roll == 2) {
    const char* name = body.dice.among({"fshl", "fshr"});
    call_overloaded(body, name,
                    {x, body.dice.chance(40) ? x : body.operand(type), body.operand(type)});
  } else if (roll == 3) {
    const Type result = integer(body.dice.among({2, 8, 32, 64}), type.lanes);
    const std::string name =
        fill("$0.$1.$2", {body.dice.among({"scmp", "ucmp"}), result.mangled(), type.mangled()});
    body.keep(body.call_intrinsic(result, name, {x, body.operand(type)}));
  } else {
    const char* name = body.dice.among(
        {"smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"});
    call_overloaded(body, name, {x, body.operand(type)});
  }
}

void with_overflow(Body& body) {
  const Value x = any_integer(body);
  const Type pair{.kind = Kind::Struct, .members = {x.type, flags_for(x)}};
  const char* name = body.dice.among({"sadd", "uadd", "ssub", "usub", "smul", "umul"});
  const Value both = body.call_intrinsic(
      pair, fill("$0.with.overflow.$1", {name, x.type.mangled()}), {x, body.operand(x.type)});
  for (const int index : {0, 1}) {
    body.keep(body.emit(pair.members[index], "extractvalue $0, $1", {both, index}));
  }
}

void markers(Body& body) {
  const Value x = body.operand(integer(body.dice.among({1, 32, 64})));
  call_overloaded(body, "expect", {x, number(x.type, 0)});
  body.effect("call void $0($1)",
              {body.library("llvm.assume"), body.emit(integer(1), "icmp uge $0, 0", {x})});
}

void floating_arithmetic(Body& body) {
  const Value x = any_floating(body);
  const Type& type = x.type;
  const int roll = body.dice.below(12);
  if (roll == 0) {
    body.keep(body.emit(type, "fneg $0", {x}));
  } else if (roll == 1) {
    call_overloaded(body, "copysign", {x, body.without_nan(body.operand(type))});
  } else if (roll == 2) {
    call_overloaded(body, "fmuladd", {x, body.operand(type), body.operand(type)});
  } else if (roll < 5) {
    const char* name =
        body.dice.among({"sqrt", "fabs", "fabs", "floor", "ceil", "trunc", "round", "rint"});
    call_overloaded(body, name, {x});
  } else {
    const char* opcode = body.dice.among({"fadd", "fadd", "fsub", "fmul", "fmul", "fdiv", "frem"});
    body.keep(body.emit(type, "$0 $1, #2", {opcode, x, body.operand(type)}));
  }
}

// Adding zero leaves no negative zero and no signalling NaN, for which the answer is not specified.
void floating_extreme(Body& body) {
  const auto tamed = [&](const Value& x) {
    return body.emit(x.type, "fadd $0, zeroinitializer", {x});
  };
  const Value x = tamed(any_floating(body));
  if (x.type.lanes && body.dice.chance(50)) {
    const char* name = body.dice.among({"vector.reduce.fmin.", "vector.reduce.fmax."});
    body.keep(body.call_intrinsic(x.type.lane(), name + x.type.mangled(), {x}));
  } else if (body.dice.chance(70)) {
    const char* name = body.dice.among({"minnum", "maxnum"});
    call_overloaded(body, name, {x, tamed(body.operand(x.type))});
  } else {
    const Value classes = number(integer(32), 4 * body.dice.below(256) + body.dice.among({0, 3}));
    body.keep(body.call_intrinsic(flags_for(x), "is.fpclass." + x.type.mangled(), {x, classes}));
  }
}

void to_floating(Body& body) {
  const Value x = body.dice.chance(60) ? any_integer(body) : any_floating(body);
  const bool is_integer = x.type.kind == Kind::Integer;
  const int other_width = x.type.bits == 32 ? 64 : 32;
  const Type type = floating(is_integer ? body.dice.among({32, 64}) : other_width, x.type.lanes);
  const char* opcode = is_integer        ? body.dice.among({"sitofp", "uitofp"})
                       : type.bits == 64 ? "fpext"
                                         : "fptrunc";
  body.keep(body.emit(type, "$0 $1 to $2", {opcode, x, type}));
}

// What the integer can't hold becomes 0 first.
void to_integer(Body& body) {
  Value x = any_floating(body);
  const Type type = integer(random_width(body.dice), x.type.lanes);
  const bool is_signed = body.dice.chance(50);
  const Value size = body.call_intrinsic(x.type, "fabs." + x.type.mangled(), {x});
  const double limit = std::ldexp(1.0, std::min(type.bits - is_signed, 127));
  Value bound{x.type.lane(), fmt::format("0x{:016X}", std::bit_cast<std::uint64_t>(limit))};
  if (type.lanes) bound.name = '<' + typed_list(std::vector(type.lanes, bound)) + '>';
  const Value is_small = body.emit(flags_for(x), "fcmp olt $0, #1", {size, bound});
  x = body.emit(x.type, "select $0, $1, ^1 zeroinitializer", {is_small, is_signed ? x : size});
  body.keep(body.emit(type, "$0 $1 to $2", {is_signed ? "fptosi" : "fptoui", x, type}));
}

Value lane_index(Body& body, int lanes) {
  if (body.dice.chance(65)) return number(integer(32), body.dice.below(lanes));
  return body.small_number(static_cast<int>(std::bit_floor<unsigned>(lanes)) - 1);
}

void use_lane(Body& body) {
  const Value vector = any_vector(body);
  const Type& type = vector.type;
  if (body.dice.chance(50)) {
    body.keep(
        body.emit(type.lane(), "extractelement $0, $1", {vector, lane_index(body, type.lanes)}));
  } else {
    body.keep(body.emit(type, "insertelement $0, $1, $2",
                        {vector, body.operand(type.lane()), lane_index(body, type.lanes)}));
  }
}

void shuffle(Body& body) {
  const Value first = any_vector(body);
  const bool has_second = body.dice.chance(70);
  const Value second = has_second ? body.operand(first.type) : Value{first.type, "poison"};
  std::vector<Value> mask(body.dice.chance(60) ? first.type.lanes : body.dice.between(1, 4));
  for (Value& lane : mask)
    lane = number(integer(32), body.dice.below(first.type.lanes << has_second));
  const int lanes = static_cast<int>(mask.size());
  body.keep(body.emit(first.type.with_lanes(lanes), "shufflevector $0, $1, <$2 x i32> <$3>",
                      {first, second, lanes, typed_list(mask)}));
}

void reduce(Body& body) {
  const Value vector = any_vector(body);
  const Type lane = vector.type.lane();
  if (!lane.is_number()) return;
  const bool is_integer = lane.kind == Kind::Integer;
  const char* name =
      is_integer
          ? body.dice.among({"add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"})
          : body.dice.among({"fadd", "fmul"});
  const auto arguments = is_integer ? std::vector{vector} : std::vector{body.operand(lane), vector};
  body.keep(body.call_intrinsic(lane, fill("vector.reduce.$0.$1", {name, vector.type.mangled()}),
                                arguments));
}

void use_member(Body& body) {
  const Value whole =
      body.existing([](const Type& type) { return type.is_aggregate(); }, random_aggregate);
  Type member = whole.type;
  std::string path;
  do {
    const int index = body.dice.below(static_cast<int>(member.members.size()));
    member = Type(member.members[index]);
    path += fill(", $0", {index});
  } while (member.is_aggregate() && body.dice.chance(60));
  body.keep(body.dice.chance(50) ? body.emit(member, "extractvalue $0$1", {whole, path})
                                 : body.emit(whole.type, "insertvalue $0, $1$2",
                                             {whole, body.operand(member), path}));
}

constexpr Statement arithmetic_table[] = {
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

std::span<const Statement> arithmetic_statements() { return arithmetic_table; }

}  // namespace rootwalk::random
