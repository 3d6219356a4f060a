// The combiner. Each operation is simplified as it is added to the DAG, when its inputs are as
// simple as they will get; so one pass is enough, and the builder can afford to be naive. It asks
// for `index * 8 + 0`, say, and gets `index << 3`.

#include <array>
#include <bit>
#include <optional>
#include <utility>

#include "isel/dag/dag.h"

namespace rootwalk::isel {
namespace {

using ir::Predicate;

// Constants.

// The operation on two constants, if we know how to do it. They are sign-extended from `bits`.
std::optional<std::uint64_t> fold(Op op, std::int64_t a, std::int64_t b, unsigned bits) {
  const auto x = static_cast<std::uint64_t>(a);
  const auto y = static_cast<std::uint64_t>(b);
  if (op == Op::Add) return x + y;
  if (op == Op::Sub) return x - y;
  if (op == Op::Mul) return x * y;
  if (op == Op::And) return x & y;
  if (op == Op::Or) return x | y;
  if (op == Op::Xor) return x ^ y;
  if (op == Op::Shl) return x << (y % bits);
  if (op == Op::LShr) return (x & low_mask(bits)) >> (y % bits);
  if (op == Op::AShr) return a >> (y % bits);
  return std::nullopt;
}

// Likewise for a comparison. Sign-extension keeps the order of unsigned numbers too.
std::optional<bool> fold(Predicate predicate, std::int64_t a, std::int64_t b) {
  const bool is_less = info(predicate).is_signed()
                           ? a < b
                           : static_cast<std::uint64_t>(a) < static_cast<std::uint64_t>(b);
  const Predicate order = info(predicate).as_unsigned;
  if (order == Predicate::Eq) return a == b;
  if (order == Predicate::Ne) return a != b;
  if (order == Predicate::Ult) return is_less;
  if (order == Predicate::Uge) return !is_less;
  if (order == Predicate::Ule) return is_less || a == b;
  if (order == Predicate::Ugt) return !is_less && a != b;
  return std::nullopt;
}

// Division by a constant.
//
// This is Granlund and Montgomery's method: multiply by 2^k / divisor, rounded up, and shift right
// by k. With k large enough, the error from rounding never reaches the quotient's lowest bit. For
// an unsigned i32, x / 3 is x * 0xAAAAAAAB >> 33.

__extension__ using Wide = unsigned __int128;

// The upper half of a product, shifted right by `shift`.
NodeId multiply_high(Dag& dag, NodeId a, std::uint64_t factor, Sign sign, unsigned shift = 0) {
  const bool is_signed = sign == Sign::Signed;
  if (dag.kind(a) == Kind::I64) {
    const NodeId high = dag.binary(is_signed ? Op::MulHighSigned : Op::MulHighUnsigned, a, factor);
    return dag.binary(Op::LShr, high, shift);
  }
  // The whole of a 32-bit product fits one register.
  const NodeId wide = dag.unary(is_signed ? Op::SignExtend : Op::ZeroExtend, Kind::I64, a, 4);
  const NodeId product =
      dag.binary(Op::Mul, wide, is_signed ? sign_extend(factor, 32) : factor & low_mask(32));
  return dag.unary(Op::Truncate, Kind::I32, dag.binary(Op::LShr, product, 32 + shift));
}

// The divisor must not be 0, here or in the next function.
NodeId divide_unsigned(Dag& dag, NodeId dividend, std::uint64_t divisor) {
  const int zeros = std::countr_zero(divisor);
  if (std::has_single_bit(divisor)) return dag.binary(Op::LShr, dividend, zeros);

  // Try the largest k whose factor fits a register. The narrower the dividend, the more error the
  // factor may have.
  const unsigned bits = bits_of(dag.kind(dividend));
  const unsigned shift = std::bit_width(divisor) - 1;
  const Wide power = Wide{1} << (bits + shift);
  const Wide factor = power / divisor + 1;
  const Wide error = factor * divisor - power;
  if (error <= Wide{1} << (shift + bits - dag[dividend].width)) {
    return multiply_high(dag, dividend, factor, Sign::Unsigned, shift);
  }
  // An even divisor lets the dividend be narrowed first, and that is always enough.
  if (zeros > 0) {
    return divide_unsigned(dag, dag.binary(Op::LShr, dividend, zeros), divisor >> zeros);
  }

  // The factor needs one bit more than a register has. Multiplying by that bit is adding the
  // dividend, which is done in halves so that the sum can't overflow.
  const Wide low_bits = (((Wide{2} << shift) - divisor) << bits) / divisor + 1;
  const NodeId high = multiply_high(dag, dividend, low_bits, Sign::Unsigned);
  const NodeId half_difference = dag.binary(Op::LShr, dag.binary(Op::Sub, dividend, high), 1);
  return dag.binary(Op::LShr, dag.binary(Op::Add, half_difference, high), shift);
}

// A shift rounds down, but division rounds toward 0. So a negative dividend needs a correction.
NodeId divide_signed(Dag& dag, NodeId dividend, std::int64_t divisor) {
  const Kind kind = dag.kind(dividend);
  const unsigned bits = bits_of(kind);
  const std::uint64_t magnitude = divisor < 0 ? -static_cast<std::uint64_t>(divisor) : divisor;
  const unsigned shift = std::bit_width(magnitude) - 1;
  const NodeId sign = dag.binary(Op::AShr, dividend, bits - 1);  // -1 if negative, or else 0.
  NodeId quotient = dividend;
  if (magnitude > 1 && std::has_single_bit(magnitude)) {
    const NodeId raise = dag.binary(Op::LShr, sign, bits - shift);  // magnitude - 1, or else 0.
    quotient = dag.binary(Op::AShr, dag.binary(Op::Add, dividend, raise), shift);
  } else if (magnitude > 1) {
    // The factor's top bit is set, so it is read as negative. Adding the dividend corrects that.
    const Wide factor = (Wide{1} << (bits + shift)) / magnitude + 1;
    const NodeId high = multiply_high(dag, dividend, factor, Sign::Signed);
    const NodeId rounded_down = dag.binary(Op::AShr, dag.binary(Op::Add, high, dividend), shift);
    quotient = dag.binary(Op::Sub, rounded_down, sign);
  }
  return divisor < 0 ? dag.binary(Op::Sub, dag.constant(kind, 0), quotient) : quotient;
}

}  // namespace

// The rules.

// Notes for the account that a rule was used, and passes on its result.
NodeId Dag::rule(std::string_view name, NodeId result) {
  if (account_) account_->combinations.push_back({origin_, name});
  return result;
}

NodeId Dag::binary(Op op, NodeId a, std::uint64_t b) {
  return binary(op, a, constant(kind(a) == Kind::Reference ? Kind::I64 : kind(a), b));
}

NodeId Dag::binary(Op op, NodeId a, NodeId b) {
  const Kind result = kind(a);
  if (is_floating(result)) return share({.op = op, .kind = result}, {a, b});
  if (is_constant(a) && is_constant(b)) {
    if (const auto folded = fold(op, nodes_[a].value, nodes_[b].value, bits_of(result))) {
      return rule("constants are folded", constant(result, *folded));
    }
  }
  if (is_constant(a) && info(op).has(OpInfo::commutes) && kind(b) == result) std::swap(a, b);
  if (is_constant(b)) {
    if (const NodeId simpler = combine_with_constant(op, a, b)) return simpler;
  } else if (info(op).has(OpInfo::shifts)) {
    b = without_mask(b, std::countr_zero(bits_of(result)));  // It counts modulo the width anyway.
  }
  return share({.op = op, .kind = result}, {a, b});
}

// These four return nothing if no rule applies. The second operand is the constant.
NodeId Dag::combine_with_constant(Op op, NodeId a, NodeId b) {
  const std::uint64_t bits = unsigned_value(b);
  if (op == Op::Add) return combine_addition(a, nodes_[b].value);
  if (op == Op::Sub) return binary(Op::Add, a, -bits);
  if (op == Op::And) return combine_mask(a, b);
  if (info(op).has(OpInfo::divides)) return combine_division(op, a, b);
  if (bits == 0 && (op == Op::Or || op == Op::Xor || info(op).has(OpInfo::shifts))) {
    return rule("0 changes nothing", a);
  }
  if (op == Op::Mul && bits == 0) return rule("x * 0 is 0", b);
  if (op == Op::Mul && bits == 1) return a;
  if (op == Op::Mul && std::has_single_bit(bits)) {
    return rule("x * 2^n is x << n", binary(Op::Shl, a, std::countr_zero(bits)));
  }
  // A multiplication takes three cycles, and a shift or an addition one.
  if (op == Op::Mul && std::has_single_bit(bits - 1)) {
    const NodeId shifted = binary(Op::Shl, a, std::countr_zero(bits - 1));
    return rule("x * (2^n + 1) is (x << n) + x", binary(Op::Add, shifted, a));
  }
  if (op == Op::Mul && std::has_single_bit(bits + 1) && nodes_[b].value > 0) {
    const NodeId shifted = binary(Op::Shl, a, std::countr_zero(bits + 1));
    return rule("x * (2^n - 1) is (x << n) - x", binary(Op::Sub, shifted, a));
  }
  if (op == Op::Xor && bits == 1 && is(a, Op::Compare)) {
    return rule("not (a < b) is a >= b",
                compare(info(nodes_[a].predicate).inverse, input(a, 0), input(a, 1)));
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

NodeId Dag::combine_mask(NodeId a, NodeId mask) {
  const std::uint64_t bits = unsigned_value(mask);
  if (bits == 0 && kind(a) == kind(mask)) return rule("x & 0 is 0", mask);
  if ((low_mask(nodes_[a].width) & ~bits) == 0) {
    return rule("a mask that clears nothing is dropped", a);
  }
  if (!has_constant(a, Op::And)) return {};
  return rule("two masks are one",
              binary(Op::And, input(a, 0), bits & unsigned_value(input(a, 1))));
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
  if (op != Op::UDiv && op != Op::SDiv) return {};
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
    if (op == Op::SignExtend) return constant(result, sign_extend(bits, 8U * size));
    if (op == Op::Truncate || op == Op::ZeroExtend || op == Op::Copy || op == Op::Bitcast) {
      return constant(result, bits);
    }
  }
  if (op == Op::Truncate && (is(a, Op::ZeroExtend) || is(a, Op::SignExtend)) &&
      nodes_[a].size == 4 && kind(input(a, 0)) == result) {
    return rule("truncating undoes extending", input(a, 0));
  }
  if (op == Op::Bitcast && is(a, Op::Bitcast) && kind(input(a, 0)) == result) return input(a, 0);
  if (op == Op::SignExtend) a = without_mask(a, 8U * size);
  return share({.op = op, .kind = result, .size = size}, {a});
}

NodeId Dag::compare(Predicate predicate, NodeId a, NodeId b) {
  if (info(predicate).is_floating()) return compare_floats(predicate, a, b);
  if (is_constant(a) && is_constant(b)) {
    if (const auto holds = fold(predicate, nodes_[a].value, nodes_[b].value)) {
      return rule("constants are folded", constant(Kind::I32, *holds ? 1 : 0));
    }
  }
  // A constant goes second, where it can be an immediate.
  if (is_constant(a)) {
    std::swap(a, b);
    predicate = info(predicate).swapped;
  }
  if (predicate == Predicate::Ne && kind(a) == Kind::I32 && nodes_[a].width == 1 &&
      is_constant(b, 0)) {
    return rule("a truth value is its own test", a);
  }
  return share({.op = Op::Compare, .kind = Kind::I32, .predicate = predicate}, {a, b});
}

// Brings sixteen predicates down to eight, so that `a < b` and `b > a` are one node, and a target
// has fewer to match. The inverse of each of the eight is among them.
NodeId Dag::compare_floats(Predicate predicate, NodeId a, NodeId b) {
  using enum Predicate;
  const auto node = [&](Predicate which, NodeId first, NodeId second) {
    return share({.op = Op::Compare, .kind = Kind::I32, .predicate = which}, {first, second});
  };
  if (predicate == True || predicate == False) {
    return constant(Kind::I32, predicate == True ? 1 : 0);
  }
  if (predicate == Olt || predicate == Ole || predicate == Fugt || predicate == Fuge) {
    return node(info(predicate).swapped, b, a);
  }
  if (predicate == Oeq) {
    const NodeId is_equal_or_nan = node(Ueq, a, b);
    return binary(Op::And, is_equal_or_nan, node(Ord, a, b));
  }
  if (predicate == Une) {
    const NodeId is_less_or_greater = node(One, a, b);
    return binary(Op::Or, is_less_or_greater, node(Uno, a, b));
  }
  return node(predicate, a, b);
}

NodeId Dag::select(NodeId condition, NodeId if_true, NodeId if_false) {
  if (is_constant(condition)) return is_constant(condition, 0) ? if_false : if_true;
  if (if_true == if_false) return rule("both choices are the same", if_true);
  const Kind result = kind(if_true);
  if (is(condition, Op::Compare) && nodes_[condition].predicate == Predicate::Ogt) {
    const auto compared = std::pair(input(condition, 0), input(condition, 1));
    if (compared == std::pair(if_true, if_false)) {
      return rule("a > b ? a : b is a maximum", binary(Op::FMax, if_true, if_false));
    }
    if (compared == std::pair(if_false, if_true)) {
      return rule("a < b ? a : b is a minimum", binary(Op::FMin, if_true, if_false));
    }
  }
  if (is_floating(result)) {  // Choosing between two numbers is choosing between their bits.
    const Kind bits = integer_kind(bits_of(result));
    const NodeId a = unary(Op::Bitcast, bits, if_true);
    const NodeId b = unary(Op::Bitcast, bits, if_false);
    return unary(Op::Bitcast, result, select(condition, a, b));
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
  // The bits of a floating-point constant are stored as an integer, which can be an immediate.
  if (is_constant(value) && is_floating(kind(value))) {
    value = constant(integer_kind(8U * size), nodes_[value].value);
  }
  add({.op = Op::Store, .size = size}, std::array{Input{value}, Input{address}});
}

}  // namespace rootwalk::isel
