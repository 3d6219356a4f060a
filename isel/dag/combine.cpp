// The combiner. Each operation is simplified as it is added to the DAG, when its inputs are as
// simple as they will get; so one pass is enough, and the builder can afford to be naive.

#include <array>
#include <bit>
#include <optional>
#include <utility>

#include "isel/dag/dag.h"
#include "isel/dag/divide.h"
#include "isel/x86.h"

namespace rootwalk::isel {
namespace {

bool is_shift(Op op) { return op >= Op::Shl && op <= Op::RotateLeft; }

// `a` and `b` are sign-extended from `bits`.
std::optional<std::uint64_t> fold(Op op, std::int64_t a, std::int64_t b, unsigned bits) {
  const auto x = static_cast<std::uint64_t>(a);
  const auto y = static_cast<std::uint64_t>(b);
  switch (op) {
    case Op::Add: return x + y;
    case Op::Sub: return x - y;
    case Op::Mul: return x * y;
    case Op::And: return x & y;
    case Op::Or: return x | y;
    case Op::Xor: return x ^ y;
    case Op::Shl: return x << (y % bits);
    case Op::LShr: return (x & low_mask(bits)) >> (y % bits);
    case Op::AShr: return a >> (y % bits);
    default: return std::nullopt;
  }
}

// Sign-extension keeps the order of unsigned numbers too.
bool holds(Condition condition, std::int64_t a, std::int64_t b) {
  const auto x = static_cast<std::uint64_t>(a);
  const auto y = static_cast<std::uint64_t>(b);
  switch (condition) {
    case Condition::Equal: return a == b;
    case Condition::Below: return x < y;
    case Condition::BelowOrEqual: return x <= y;
    case Condition::Less: return a < b;
    case Condition::LessOrEqual: return a <= b;
    default: return !holds(negated(condition), a, b);
  }
}

}  // namespace

// Notes for the account that a rule was used, and passes on its result.
NodeId Dag::rule(std::string_view name, NodeId result) {
  if (account_) account_->combinations.push_back({origin_, name});
  return result;
}

NodeId Dag::binary(Op op, NodeId a, std::uint64_t b) {
  return binary(op, a, constant(kind(a) == Kind::Reference ? Kind::I64 : kind(a), b));
}

NodeId Dag::binary(Op op, NodeId a, NodeId b) {
  const Kind result = op == Op::JoinHalves ? Kind::Bytes16 : kind(a);
  if (bank_of(result) == machine::Bank::General) {
    if (is_constant(a) && is_constant(b)) {
      if (const auto folded = fold(op, nodes_[a].value, nodes_[b].value, bits_of(result))) {
        return rule("constants are folded", constant(result, *folded));
      }
    }
    if (is_constant(a) && is_commutative(op) && kind(b) == result) std::swap(a, b);
    if (is_constant(b)) {
      if (const NodeId simpler = combine_with_constant(op, a, b)) return simpler;
    } else if (is_shift(op)) {
      b = without_mask(b, std::countr_zero(bits_of(result)));  // The processor masks it anyway.
    }
  }
  return share({.op = op, .kind = result}, {a, b});
}

// These three return nothing if no rule applies. `b` is the constant.
NodeId Dag::combine_with_constant(Op op, NodeId a, NodeId b) {
  const std::uint64_t bits = unsigned_value(b);
  if (bits == 0 && (op == Op::Or || op == Op::Xor || is_shift(op))) {
    return rule("0 changes nothing", a);
  }
  switch (op) {
    case Op::Add: return combine_addition(a, nodes_[b].value);
    case Op::Sub: return binary(Op::Add, a, -bits);
    case Op::Mul:
      if (bits == 0) return rule("x * 0 is 0", b);
      if (bits == 1) return a;
      if (!std::has_single_bit(bits)) break;
      return rule("x * 2^n is x << n", binary(Op::Shl, a, std::countr_zero(bits)));
    case Op::And:
      if (bits == 0 && kind(a) == kind(b)) return rule("x & 0 is 0", b);
      if ((low_mask(nodes_[a].width) & ~bits) == 0) {
        return rule("a mask that clears nothing is dropped", a);
      }
      if (!has_constant(a, Op::And)) break;
      return rule("two masks are one",
                  binary(Op::And, input(a, 0), bits & unsigned_value(input(a, 1))));
    case Op::Xor:
      if (bits != 1 || !is(a, Op::Compare)) break;
      return rule("not (a < b) is a >= b",
                  compare(negated(nodes_[a].condition), input(a, 0), input(a, 1)));
    case Op::UDiv:
    case Op::SDiv:
    case Op::URem:
    case Op::SRem: return combine_division(op, a, b);
    default: break;
  }
  return {};
}

NodeId Dag::combine_addition(NodeId a, std::uint64_t b) {
  if (b == 0) return a;
  if (has_constant(a, Op::Add) && !nodes_[a].held_in) {
    const std::uint64_t sum = nodes_[input(a, 1)].value + b;
    return rule("(x + a) + b is x + (a + b)", binary(Op::Add, input(a, 0), sum));
  }
  // The address of a symbol or a slot has room for an offset of its own.
  const Node& node = nodes_[a];
  const auto offset = static_cast<std::int64_t>(node.value + b);
  if ((node.op == Op::Symbol || node.op == Op::FrameAddress) && is_small_offset(offset)) {
    return share({.op = node.op, .kind = node.kind, .id = node.id, .value = offset});
  }
  return {};
}

NodeId Dag::combine_division(Op op, NodeId a, NodeId b) {
  const std::uint64_t bits = unsigned_value(b);
  const std::int64_t number = nodes_[b].value;
  if (bits == 0) return {};
  if (op == Op::URem && std::has_single_bit(bits)) {
    return rule("x % 2^n is a mask", binary(Op::And, a, bits - 1));
  }
  if (op == Op::URem || op == Op::SRem) {
    const NodeId quotient = binary(op == Op::URem ? Op::UDiv : Op::SDiv, a, b);
    return rule("x % c is x - x / c * c", binary(Op::Sub, a, binary(Op::Mul, quotient, b)));
  }
  const bool is_neither_negative = number > 0 && nodes_[a].width < bits_of(kind(a));
  const bool is_unsigned = op == Op::UDiv || is_neither_negative;
  return rule("dividing by a constant is multiplying and shifting",
              is_unsigned ? divide_unsigned(*this, a, bits) : divide_signed(*this, a, number));
}

// `a`, for a reader of only its low `bits` bits. A mask that keeps all those can be left out.
NodeId Dag::without_mask(NodeId a, unsigned bits) {
  if (!has_constant(a, Op::And) || (~unsigned_value(input(a, 1)) & low_mask(bits)) != 0) return a;
  return rule("a mask of bits that are not read is dropped", input(a, 0));
}

NodeId Dag::unary(Op op, Kind result, NodeId a, std::uint8_t size) {
  if (is_constant(a)) {
    const std::uint64_t bits = unsigned_value(a);
    switch (op) {
      case Op::Truncate:
      case Op::Copy:
      case Op::MoveBits:
      case Op::ZeroExtend: return constant(result, bits);
      case Op::SignExtend: return constant(result, sign_extend(bits, 8U * size));
      default: break;
    }
  }
  if (op == Op::Truncate && (is(a, Op::ZeroExtend) || is(a, Op::SignExtend)) &&
      nodes_[a].size == 4 && kind(input(a, 0)) == result) {
    return rule("truncating undoes extending", input(a, 0));
  }
  if (op == Op::MoveBits && is(a, Op::MoveBits) && kind(input(a, 0)) == result) return input(a, 0);
  if (op == Op::SignExtend) a = without_mask(a, 8U * size);
  return share({.op = op, .kind = result, .size = size}, {a});
}

NodeId Dag::compare(Condition condition, NodeId a, NodeId b) {
  // A constant goes second, where it can be an immediate.
  if (bank_of(kind(a)) == machine::Bank::General && is_constant(a)) {
    if (is_constant(b)) {
      const bool result = holds(condition, nodes_[a].value, nodes_[b].value);
      return rule("constants are folded", constant(Kind::I32, result ? 1 : 0));
    }
    std::swap(a, b);
    condition = mirrored(condition);
  }
  if (condition == Condition::NotEqual && kind(a) == Kind::I32 && nodes_[a].width == 1 &&
      is_constant(b, 0)) {
    return rule("a truth value is its own test", a);
  }
  return share({.op = Op::Compare, .kind = Kind::I32, .condition = condition}, {a, b});
}

NodeId Dag::select(NodeId condition, NodeId if_true, NodeId if_false) {
  if (is_constant(condition)) return is_constant(condition, 0) ? if_false : if_true;
  if (if_true == if_false) return rule("both choices are the same", if_true);
  const Kind result = kind(if_true);
  if (bank_of(result) == machine::Bank::Sse) {  // SSE has no conditional move.
    const Kind bits = integer_kind(bits_of(result));
    const NodeId a = unary(Op::MoveBits, bits, if_true);
    const NodeId b = unary(Op::MoveBits, bits, if_false);
    return unary(Op::MoveBits, result, select(condition, a, b));
  }
  if (result == Kind::I32 && nodes_[if_true].width <= 1 && nodes_[if_false].width <= 1) {
    if (is_constant(if_false, 0)) {
      return rule("c ? x : false is c & x", binary(Op::And, condition, if_true));
    }
    if (is_constant(if_true, 1)) {
      return rule("c ? true : x is c | x", binary(Op::Or, condition, if_false));
    }
  }
  return share({.op = Op::Select, .kind = result}, {condition, if_true, if_false});
}

void Dag::store(NodeId value, NodeId address, std::uint8_t size) {
  if (size < 8) value = without_mask(value, 8U * size);
  if (is_constant(value) && bank_of(kind(value)) == machine::Bank::Sse) {
    value = constant(integer_kind(8U * size), nodes_[value].value);
  }
  effect({.op = Op::Store, .size = size}, std::array{Input{value}, Input{address}});
}

}  // namespace rootwalk::isel
