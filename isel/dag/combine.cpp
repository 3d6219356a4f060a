// The combiner. Each operation is simplified as it is added to the DAG, when its inputs are as
// simple as they will get; so one pass is enough, and the builder can afford to be naive.

#include <array>
#include <bit>
#include <optional>
#include <utility>

#include "isel/dag/dag.h"
#include "isel/x86.h"

namespace rootwalk::isel {
namespace {

__extension__ using Wide = unsigned __int128;

bool is_commutative(Op op) {
  return op == Op::Add || op == Op::Mul || op == Op::And || op == Op::Or || op == Op::Xor;
}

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

NodeId Dag::combine_with_constant(Op op, NodeId a, NodeId b) {
  const std::uint64_t bits = unsigned_value(b);
  const std::int64_t number = nodes_[b].value;
  const auto remainder = [&](Op division) {
    return rule("x % c is x - x / c * c",
                binary(Op::Sub, a, binary(Op::Mul, binary(division, a, b), b)));
  };
  if (bits == 0 && (op == Op::Or || op == Op::Xor || is_shift(op)))
    return rule("0 changes nothing", a);
  switch (op) {
    case Op::Add: return combine_addition(a, number);
    case Op::Sub: return binary(Op::Add, a, -bits);
    case Op::Mul:
      if (bits == 0) return rule("x * 0 is 0", b);
      if (bits == 1) return a;
      if (!std::has_single_bit(bits)) break;
      return rule("x * 2^n is x << n", binary(Op::Shl, a, std::countr_zero(bits)));
    case Op::And:
      if (bits == 0 && kind(a) == kind(b)) return rule("x & 0 is 0", b);
      if ((low_mask(nodes_[a].width) & ~bits) == 0)
        return rule("a mask that clears nothing is dropped", a);
      if (!has_constant(a, Op::And)) break;
      return rule("two masks are one",
                  binary(Op::And, input(a, 0), bits & unsigned_value(input(a, 1))));
    case Op::Xor:
      if (bits != 1 || !is(a, Op::Compare)) break;
      return rule("not (a < b) is a >= b",
                  compare(negated(nodes_[a].condition), input(a, 0), input(a, 1)));
    case Op::UDiv:
      if (bits == 0) break;
      return rule("dividing by a constant is multiplying and shifting", divide_unsigned(a, bits));
    case Op::SDiv:
      if (bits == 0) break;
      if (number > 0 && nodes_[a].width < bits_of(kind(a))) return binary(Op::UDiv, a, b);
      return rule("dividing by a constant is multiplying and shifting", divide_signed(a, number));
    case Op::URem:
      if (std::has_single_bit(bits)) return rule("x % 2^n is a mask", binary(Op::And, a, bits - 1));
      return bits == 0 ? NodeId{} : remainder(Op::UDiv);
    case Op::SRem: return bits == 0 ? NodeId{} : remainder(Op::SDiv);
    default: break;
  }
  return {};
}

NodeId Dag::combine_addition(NodeId a, std::int64_t b) {
  if (b == 0) return a;
  const auto sum = [&](NodeId other) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(nodes_[other].value) + b);
  };
  if (has_constant(a, Op::Add) && !nodes_[a].held_in) {
    return rule("(x + a) + b is x + (a + b)", binary(Op::Add, input(a, 0), sum(input(a, 1))));
  }
  // An address that the linker or frame layout will fill in can take a small offset along.
  const Node& node = nodes_[a];
  if ((node.op == Op::Symbol || node.op == Op::FrameAddress) && sum(a) >= 0 && sum(a) < (1 << 24)) {
    return share({.op = node.op, .kind = node.kind, .id = node.id, .value = sum(a)});
  }
  return {};
}

// The upper half of a product, shifted right by `shift`.
NodeId Dag::multiply_high(NodeId a, std::uint64_t factor, bool is_signed, unsigned shift) {
  if (kind(a) == Kind::I64) {
    return binary(Op::LShr, binary(is_signed ? Op::MulHighSigned : Op::MulHighUnsigned, a, factor),
                  shift);
  }
  const NodeId wide = unary(is_signed ? Op::SignExtend : Op::ZeroExtend, Kind::I64, a, 4);
  factor = is_signed ? static_cast<std::int32_t>(factor) : factor & low_mask(32);
  return unary(Op::Truncate, Kind::I32,
               binary(Op::LShr, binary(Op::Mul, wide, factor), 32 + shift));
}

// Granlund and Montgomery's method: multiply by 2^k / divisor, rounded up, and shift right by k.
// The factor may need one bit more than a register has, and then that bit is added separately.
NodeId Dag::divide_unsigned(NodeId a, std::uint64_t divisor) {
  if (std::has_single_bit(divisor)) return binary(Op::LShr, a, std::countr_zero(divisor));
  const unsigned bits = bits_of(kind(a));
  const unsigned shift = std::bit_width(divisor) - 1;
  const Wide power = Wide{1} << (bits + shift);
  const Wide factor = power / divisor + 1;
  if (factor * divisor - power <= Wide{1} << (shift + bits - nodes_[a].width)) {
    return multiply_high(a, factor, false, shift);
  }
  // A narrower dividend never needs that bit, and an even divisor lets it be narrowed.
  if (divisor % 2 == 0) {
    const int zeros = std::countr_zero(divisor);
    return divide_unsigned(binary(Op::LShr, a, zeros), divisor >> zeros);
  }
  const Wide excess = (((Wide{2} << shift) - divisor) << bits) / divisor + 1;
  const NodeId high = multiply_high(a, excess, false);
  const NodeId half_sum = binary(Op::Add, binary(Op::LShr, binary(Op::Sub, a, high), 1), high);
  return binary(Op::LShr, half_sum, shift);
}

NodeId Dag::divide_signed(NodeId a, std::int64_t divisor) {
  const unsigned bits = bits_of(kind(a));
  const std::uint64_t size = divisor < 0 ? -static_cast<std::uint64_t>(divisor) : divisor;
  const unsigned shift = std::bit_width(size) - 1;
  const NodeId sign = binary(Op::AShr, a, bits - 1);
  NodeId quotient = a;
  if (size > 1 && std::has_single_bit(size)) {
    // A shift rounds down, so a negative number is first raised by size - 1.
    quotient = binary(Op::AShr, binary(Op::Add, a, binary(Op::LShr, sign, bits - shift)), shift);
  } else if (size > 1) {
    const NodeId high = multiply_high(a, (Wide{1} << (bits + shift)) / size + 1, true);
    quotient = binary(Op::Sub, binary(Op::AShr, binary(Op::Add, high, a), shift), sign);
  }
  return divisor < 0 ? binary(Op::Sub, constant(kind(a), 0), quotient) : quotient;
}

// For a reader of only the low `bits` bits, which a mask of those is nothing to.
NodeId Dag::without_mask(NodeId a, unsigned bits) {
  if (!has_constant(a, Op::And) || (~unsigned_value(input(a, 1)) & low_mask(bits)) != 0) return a;
  return rule("a mask of bits that are not read is dropped", input(a, 0));
}

NodeId Dag::unary(Op op, Kind result, NodeId a, std::uint8_t size) {
  if (is_constant(a)) {
    const std::uint64_t bits = unsigned_value(a);
    const unsigned unread = 64 - 8U * size;
    switch (op) {
      case Op::Truncate:
      case Op::Copy:
      case Op::MoveBits:
      case Op::ZeroExtend: return constant(result, bits);
      case Op::SignExtend:
        return constant(result, static_cast<std::int64_t>(bits << unread) >> unread);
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
    if (is_constant(if_false, 0))
      return rule("c ? x : false is c & x", binary(Op::And, condition, if_true));
    if (is_constant(if_true, 1))
      return rule("c ? true : x is c | x", binary(Op::Or, condition, if_false));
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
