#include "isel/dag/divide.h"

#include <bit>

namespace rootwalk::isel {
namespace {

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

}  // namespace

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

}  // namespace rootwalk::isel
