#include "random/body.h"

#include <fmt/core.h>

#include <utility>

#include "random/library.h"

namespace rootwalk::random {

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

// How many rolls an operand takes depends on the scope, so it has dice of its own.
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

}  // namespace rootwalk::random
