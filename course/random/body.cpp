#include "course/random/body.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace rootwalk::random {

std::string Parameter::text(const std::string& value) const {
  switch (passing) {
    case Passing::Plain: break;
    case Passing::SignExtended: return fill("$0 signext $1", {type, value});
    case Passing::ZeroExtended: return fill("$0 zeroext $1", {type, value});
    case Passing::ByValue: return fill("ptr byval($0) $1", {type, value});
  }
  return fill("$0 $1", {type, value});
}

bool Signature::copies_arguments() const {
  return std::ranges::count(parameters, Passing::ByValue, &Parameter::passing) != 0;
}

bool Program::includes(Key part) {
  if (recipe.omitted.contains(part)) return false;
  module.parts.push_back(part);
  return true;
}

// ---- Parts and lines ----

Body::Body(Program& program, Signature signature)
    : program(program),
      signature(std::move(signature)),
      dice(mix(this->signature.key, 0)),
      cells(program.globals),
      key_(mix(this->signature.key, 0)) {
  for (const Parameter& parameter : this->signature.parameters) {
    if (parameter.passing == Passing::ByValue) {
      cells.push_back({parameter.key, parameter.type, parameter.name});
    } else {
      scope.push_back(parameter);
    }
  }
}

void Body::within(Key number, const std::function<void()>& write) {
  const Key outer_key = std::exchange(key_, mix(key_, number));
  const Dice outer_dice = std::exchange(dice, Dice(key_));
  const std::uint32_t outer_kept = std::exchange(kept_, 0);
  write();
  key_ = outer_key;
  dice = outer_dice;
  kept_ = outer_kept;
}

bool Body::part(Key number, const std::function<void()>& write) {
  if (!program.includes(mix(key_, number))) return false;
  within(number, write);
  return true;
}

Value Body::fresh(Type type) { return {std::move(type), fmt::format("%v{}", ++names_)}; }

Value Body::emit(Type type, std::string_view pattern, Pieces pieces) {
  Value value = fresh(std::move(type));
  const std::string text = value.name + " = " + fill(pattern, pieces);
  differ(text, text);
  return value;
}

void Body::effect(std::string_view pattern, Pieces pieces) {
  const std::string text = fill(pattern, pieces);
  differ(text, text);
}

void Body::differ(std::string text, std::string oracle_text) {
  lines_.push_back({std::move(text), std::move(oracle_text)});
}

void Body::keep(Value value) {
  value.key = mix(~key_, kept_++);
  scope.push_back(std::move(value));
}

Value Body::call_intrinsic(Type result, const std::string& name,
                           const std::vector<Value>& arguments) {
  const std::string types = listed(arguments, [](const Value& value) { return value.type.text(); });
  program.declarations.insert(fill("declare $0 @llvm.$1($2)", {result, name, types}));
  const Piece type = result;
  return emit(std::move(result), "call $0 @llvm.$1($2)", {type, name, typed_list(arguments)});
}

std::string Body::stack_cell(const std::string& type) {
  std::string name = fresh({}).name;
  allocas.push_back(name + " = alloca " + type);
  return name;
}

std::string Body::library(std::string_view name) {
  declare_from_library(program.declarations, name);
  return fmt::format("@{}", name);
}

std::string Body::new_label(std::string_view kind) { return fmt::format("{}{}", kind, ++names_); }

void Body::start_block(const std::string& label) {
  block_ = label;
  effect("$0:", {label});
}

// ---- Operands ----

// The number of rolls that this takes depends on the scope, which shrinking changes. So it has dice
// of its own, and the statement's later choices stay as they were.
Value Body::operand(const Type& type) {
  Value value;
  within(dice.next(), [&] {
    const auto found = pick(scope, [&](const Value& held) { return held.type.fits(type); });
    const bool is_required = type.kind == Kind::Base && type.lanes == 0;
    value = found && (dice.chance(85) || is_required) ? *found : make(type);
  });
  value.type = type;
  return value;
}

Value Body::make(const Type& type) {
  if (!type.holds_references() && dice.chance(35)) return constant(type);
  if (type.kind == Kind::BaseOrNull) return {type, type.lanes ? "zeroinitializer" : "null"};
  if (type.lanes || type.is_aggregate()) return make_from_members(type);
  if (type.kind == Kind::Derived) {
    const auto is_narrow = [&](const Type& held) {
      return held.points_at_object() && !held.lanes && held.high - held.low <= type.high - type.low;
    };
    const Value from = existing(is_narrow, [](Dice&) { return base(); });
    const int step = dice.between(type.low - from.type.low, type.high - from.type.high);
    return emit(type, "getelementptr i8, $0, i64 $1", {from, step});
  }
  const auto from = pick(scope, [](const Value& held) {
    return held.type.kind == Kind::Integer && held.type.lanes == 0;
  });
  if (!from) return constant(type);
  if (type.kind == Kind::Integer) return convert(*from, type.bits);
  return emit(type, "$0 $1 to $2", {dice.among({"sitofp", "uitofp"}), *from, type});
}

// Now and then there is a collection while some members are still poison.
Value Body::make_from_members(const Type& type) {
  Value whole{type, dice.among({"poison", "undef", "zeroinitializer"})};
  const int count = type.lanes ? type.lanes : static_cast<int>(type.members.size());
  const int first = dice.below(count);
  for (int step = 0; step < count; ++step) {
    const int index = (first + step) % count;
    whole =
        type.lanes
            ? emit(type, "insertelement $0, $1, i32 $2", {whole, operand(type.lane()), index})
            : emit(type, "insertvalue $0, $1, $2", {whole, operand(type.members[index]), index});
    if (!signature.is_leaf && dice.chance(5)) effect("call void $0()", {library("rw_collect")});
  }
  return whole;
}

Value Body::existing(const std::function<bool(const Type&)>& accept, Type (*fallback)(Dice&)) {
  Value value;
  within(dice.next(), [&] {
    const auto found = pick(scope, [&](const Value& held) { return accept(held.type); });
    const bool wants_another = dice.chance(20);
    value = found && !wants_another ? *found : operand(fallback(dice));
  });
  return value;
}

Value Body::any_value() {
  return existing([](const Type&) { return true; }, random_type);
}

Value Body::any_pointer() {
  return existing([](const Type& type) { return type.points_at_object() && type.lanes == 0; },
                  [](Dice&) { return base(); });
}

Value Body::condition() {
  const Type flag = integer(1);
  if (dice.chance(20)) return operand(flag);
  if (dice.chance(8)) {
    const Value is_null = emit(flag, "icmp eq $0, null", {operand(base_or_null())});
    return emit(flag, "$0 $1, #2", {dice.among({"and", "or", "xor"}), is_null, condition()});
  }
  if (dice.chance(15)) {
    const Type type = floating(dice.among({32, 64}));
    const char* predicate = dice.among({"oeq", "one", "olt", "oge", "ord", "une", "ugt", "ule"});
    return emit(flag, "fcmp $0 $1, #2", {predicate, operand(type), operand(type)});
  }
  const Value left =
      existing([](const Type& type) { return type.kind == Kind::Integer && type.lanes == 0; },
               [](Dice& dice) { return integer(random_width(dice)); });
  if (dice.chance(25)) {
    const Value bits = emit(left.type, "and $0, #1", {left, constant(left.type)});
    return emit(flag, "icmp $0 $1, 0", {dice.among({"eq", "ne"}), bits});
  }
  const char* predicate =
      dice.among({"ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"});
  return emit(flag, "icmp $0 $1, #2", {predicate, left, operand(left.type)});
}

Value Body::small_number(int mask, int lanes) {
  const Type type = integer(64, lanes);
  return emit(type, "and $0, #1", {operand(type), number(type, mask)});
}

Value Body::convert(const Value& value, int bits) {
  const char* widen = dice.among({"zext", "sext"});
  if (bits == value.type.bits) return value;
  const Type type = integer(bits, value.type.lanes);
  return emit(type, "$0 $1 to $2", {bits < value.type.bits ? "trunc" : widen, value, type});
}

Value Body::without_nan(const Value& value) {
  if (value.type.kind != Kind::Floating) return value;
  const Value is_nan = emit(integer(1, value.type.lanes), "fcmp uno $0, #0", {value});
  return emit(value.type, "select $0, ^1 zeroinitializer, $1", {is_nan, value});
}

Value Body::raw_address(const Value& pointer, int bytes) {
  const int least = raw_start - pointer.type.low;
  const int most = raw_end - bytes - pointer.type.high;
  const int step = dice.between(least, most);
  if (dice.chance(50) && least <= 0 && 0 <= most) return pointer;
  return emit(pointer.type.moved(step, step), "getelementptr i8, $0, i64 $1", {pointer, step});
}

// ---- Printing what was computed ----

namespace {

// An i64 that depends on every bit of a number, or on what a reference points at.
Value digest(Body& body, const Value& value) {
  const Type& type = value.type;
  const Type word = integer(64);
  if (type.lanes || type.is_aggregate()) {
    Value sum = number(word, 0);
    for (int index = 0; index < (type.lanes ? type.lanes : type.members.size()); ++index) {
      const Value member =
          type.lanes ? body.emit(type.lane(), "extractelement $0, i32 $1", {value, index})
                     : body.emit(type.members[index], "extractvalue $0, $1", {value, index});
      const Value next = digest(body, member);
      sum = index == 0 ? next
                       : body.emit(word, "sub $0, #1", {next, body.emit(word, "mul $0, 3", {sum})});
    }
    return sum;
  }
  if (type.kind == Kind::BaseOrNull) {
    const Value is_null = body.emit(integer(1), "icmp eq $0, null", {value});
    return digest(body, body.emit(base(), "select $0, $1, $2", {is_null, body.scope[0], value}));
  }
  if (type.is_reference()) {
    return body.emit(word, "load i64, $0, align 1", {body.raw_address(value, 8)});
  }
  if (type.kind == Kind::Floating) {
    return digest(body, body.emit(integer(type.bits), "bitcast $0 to i$1",
                                  {body.without_nan(value), type.bits}));
  }
  if (type.bits <= 64) return body.convert(value, 64);
  const Value upper = body.emit(type, "$0 $1, 64", {body.dice.among({"lshr", "ashr"}), value});
  return body.emit(word, "xor $0, #1", {body.convert(value, 64), body.convert(upper, 64)});
}

}  // namespace

// A quarter of the values are not printed. Those may then have one use or none, which lets the
// compiler fold or remove them.
void observe(Body& body, std::size_t first) {
  std::optional<Value> sum;
  for (std::size_t index = first; index < body.scope.size(); ++index) {
    if (body.scope[index].key % 4 == 0) continue;
    body.part(body.scope[index].key, [&] {
      const Value next = digest(body, body.scope[index]);
      sum = sum ? body.emit(next.type, "add $0, #1", {*sum, next}) : next;
    });
  }
  if (sum) body.effect("call void $0($1)", {body.library("rw_print_i64"), *sum});
}

}  // namespace rootwalk::random
