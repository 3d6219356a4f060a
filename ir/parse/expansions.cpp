#include "ir/parse/expansions.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "ir/fail.h"
#include "ir/parse/fold.h"
#include "ir/print/types.h"

namespace rootwalk::ir {
namespace {

class IntrinsicExpander {
 public:
  IntrinsicExpander(ParseContext& context, std::string_view intrinsic, const WrittenCall& written,
                    Statement& statement)
      : context_(context),
        module_(context.module),
        intrinsic_(intrinsic),
        written_(written),
        statement_(statement),
        result_(statement.value.type) {}

  void is_constant() { answer(0); }
  void object_size();
  void saturate_signed() { saturate(Opcode::FPToSI); }
  void saturate_unsigned() { saturate(Opcode::FPToUI); }
  void modf();

 private:
  void answer(std::int64_t number);
  void saturate(Opcode conversion);
  const WrittenArgument& floating_argument() const;

  const Type& lane_of(TypeId type) const { return module_.types[module_.types.lane_type(type)]; }
  ValueId in_each_lane(TypeId type, Wide bits);
  ValueId power_of_two(TypeId type, double sign, int exponent);
  ValueId add(Value value, std::initializer_list<ValueId> operands);
  ValueId compare(Predicate predicate, const TypedOperand& left, ValueId right);
  ValueId call(std::string_view name, TypeId type, std::initializer_list<ValueId> arguments);
  void finish(Opcode opcode, std::initializer_list<ValueId> operands);

  ParseContext& context_;
  Module& module_;
  std::string_view intrinsic_;
  const WrittenCall& written_;
  Statement& statement_;
  TypeId result_;
};

struct Expansion {
  std::string_view prefix;
  void (IntrinsicExpander::*expand)();
};

constexpr Expansion expansions[] = {
    {"llvm.is.constant", &IntrinsicExpander::is_constant},
    {"llvm.objectsize", &IntrinsicExpander::object_size},
    {"llvm.fptosi.sat", &IntrinsicExpander::saturate_signed},
    {"llvm.fptoui.sat", &IntrinsicExpander::saturate_unsigned},
    {"llvm.modf", &IntrinsicExpander::modf},
};

const Expansion* find_expansion(std::string_view intrinsic) {
  for (const Expansion& expansion : expansions) {
    if (intrinsic.starts_with(expansion.prefix)) return &expansion;
  }
  return nullptr;
}

// `is.constant` and `objectsize` are questions for an optimizer, to which "unknown" is always a
// right answer. An instruction can't be a constant, so the answer is a `freeze` of one.
void IntrinsicExpander::answer(std::int64_t number) {
  if (statement_.value.opcode == Opcode::Invoke ||
      module_.types[result_].kind != TypeKind::Integer) {
    fail_at(written_.position, "@{} must be called, and gives an integer", intrinsic_);
  }
  finish(Opcode::Freeze, {module_.number(result_, number)});
}

// An unknown size is at least 0 and at most -1.
void IntrinsicExpander::object_size() {
  const bool wants_least = written_.constant_argument(module_, 1, "the choice of bound", 1) != 0;
  answer(wants_least ? 0 : -1);
}

// A conversion that gives the nearest integer for what is out of range, and 0 for a NaN. Clang
// makes one of a conversion that is then clamped. The bounds are powers of two, and so are exact.
void IntrinsicExpander::saturate(Opcode conversion) {
  const WrittenArgument& x = floating_argument();
  if (lane_of(result_).kind != TypeKind::Integer ||
      result_ != with_lanes_of(module_.types, x.type, module_.types.lane_type(result_))) {
    fail_at(written_.position, "@{} gives an integer for each lane", intrinsic_);
  }
  const bool is_signed = conversion == Opcode::FPToSI;
  const int digits = static_cast<int>(lane_of(result_).bits) - (is_signed ? 1 : 0);
  const Wide greatest = digits == 0 ? 0 : ~Wide{0} >> (128 - digits);
  const Wide least = is_signed ? ~greatest : 0;
  const ValueId floor = is_signed ? power_of_two(x.type, -1, digits) : module_.zero(x.type);

  const ValueId is_below = compare(Predicate::Olt, x, floor);
  const ValueId is_above = compare(Predicate::Oge, x, power_of_two(x.type, 1, digits));
  const ValueId is_nan = compare(Predicate::Uno, x, x.value);
  const Value select{.opcode = Opcode::Select, .type = result_};
  ValueId integer = add({.opcode = conversion, .type = result_}, {x.value});
  integer = add(select, {is_below, in_each_lane(result_, least), integer});
  integer = add(select, {is_above, in_each_lane(result_, greatest), integer});
  finish(Opcode::Select, {is_nan, module_.zero(result_), integer});
}

// C's `modf`: the fraction and the whole part, both with the argument's sign. Infinity has no
// fraction, which subtraction alone would get wrong.
void IntrinsicExpander::modf() {
  const WrittenArgument& x = floating_argument();
  if (module_.types[result_].kind != TypeKind::Struct ||
      module_.types[result_].members != std::vector{x.type, x.type}) {
    fail_at(written_.position, "@{} gives a struct of two of its argument's type", intrinsic_);
  }
  const ValueId whole = call("trunc", x.type, {x.value});
  const ValueId is_whole = compare(Predicate::Oeq, x, whole);
  ValueId fraction = add({.opcode = Opcode::FSub, .type = x.type}, {x.value, whole});
  fraction =
      add({.opcode = Opcode::Select, .type = x.type}, {is_whole, module_.zero(x.type), fraction});
  fraction = call("copysign", x.type, {fraction, x.value});
  const ValueId half = add({.opcode = Opcode::InsertValue, .type = result_},
                           {module_.poison(result_), fraction, module_.number(types::i32, 0)});
  finish(Opcode::InsertValue, {half, whole, module_.number(types::i32, 1)});
}

const WrittenArgument& IntrinsicExpander::floating_argument() const {
  if (statement_.value.opcode == Opcode::Invoke || written_.arguments.size() != 1 ||
      !lane_of(written_.arguments[0].type).is_floating()) {
    fail_at(written_.position, "@{} must be called, with one floating-point argument", intrinsic_);
  }
  return written_.arguments[0];
}

ValueId IntrinsicExpander::in_each_lane(TypeId type, Wide bits) {
  const ValueId lane = wide_number(module_, module_.types.lane_type(type), bits);
  if (module_.types[type].kind != TypeKind::Vector) return lane;
  return module_.constants.aggregate(type, std::vector(module_.types[type].count, lane));
}

ValueId IntrinsicExpander::power_of_two(TypeId type, double sign, int exponent) {
  if (lane_of(type).kind == TypeKind::Double) {
    return in_each_lane(type, std::bit_cast<std::uint64_t>(std::ldexp(sign, exponent)));
  }
  return in_each_lane(type,
                      std::bit_cast<std::uint32_t>(std::ldexp(static_cast<float>(sign), exponent)));
}

ValueId IntrinsicExpander::add(Value value, std::initializer_list<ValueId> operands) {
  value.position = written_.position;
  return context_.builder.add_unnamed(value, operands);
}

ValueId IntrinsicExpander::compare(Predicate predicate, const TypedOperand& left, ValueId right) {
  const TypeId type = with_lanes_of(module_.types, left.type, types::i1);
  return add({.opcode = Opcode::FCmp, .predicate = predicate, .type = type}, {left.value, right});
}

// Calls an intrinsic whose result and arguments all have one type.
ValueId IntrinsicExpander::call(std::string_view name, TypeId type,
                                std::initializer_list<ValueId> arguments) {
  Token token{context_.in.keep(fmt::format("llvm.{}.{}", name, mangle(module_, type)))};
  token.position = written_.position;
  const TypeId signature = module_.types.function(type, std::vector(arguments.size(), type));
  std::vector operands{module_.address_of(context_.globals.called_intrinsic(token, signature))};
  operands.insert(operands.end(), arguments);
  const CallId id = context_.builder.function().calls.add(
      {.signature = signature, .argument_count = static_cast<std::uint32_t>(arguments.size())});
  return context_.builder.add_unnamed(
      {.opcode = Opcode::Call, .type = type, .call = id, .position = written_.position}, operands);
}

void IntrinsicExpander::finish(Opcode opcode, std::initializer_list<ValueId> operands) {
  statement_.value.opcode = opcode;
  statement_.operands = operands;
}

}  // namespace

bool has_expansion(std::string_view intrinsic) { return find_expansion(intrinsic) != nullptr; }

void expand_intrinsic(ParseContext& context, std::string_view intrinsic, const WrittenCall& written,
                      Statement& statement) {
  IntrinsicExpander expander(context, intrinsic, written, statement);
  (expander.*find_expansion(intrinsic)->expand)();
}

}  // namespace rootwalk::ir
