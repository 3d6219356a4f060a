#include "isel/dag/bit_tricks.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace rootwalk::isel {

using enum ir::Opcode;
using ir::Predicate;

BitTricks::Checked BitTricks::with_overflow(ir::Opcode opcode, Sign sign, Scalar a, Scalar b) {
  const Scalar value = math_.binary(opcode, a, b);
  if (opcode == Mul) return {value, product_overflows(sign, a, b, value)};
  if (sign == Sign::Unsigned) {
    return {value, opcode == Add ? math_.compare(Predicate::Ult, value, a)
                                 : math_.compare(Predicate::Ult, a, b)};
  }
  // The result should be below `a` exactly when something negative was added to it.
  const NodeId should_fall =
      math_.compare(opcode == Add ? Predicate::Slt : Predicate::Sgt, b, math_.number(b.bits, 0));
  return {value, dag_.binary(Op::Xor, math_.compare(Predicate::Slt, value, a), should_fall)};
}

NodeId BitTricks::product_overflows(Sign sign, Scalar a, Scalar b, Scalar product) {
  // Twice the width holds the exact product.
  if (!a.is_wide()) {
    const unsigned bits = std::max(32U, std::bit_ceil(2 * a.bits));
    const Scalar x = math_.resize(a, bits, sign);
    const Scalar exact = math_.binary(Mul, x, math_.resize(b, bits, sign));
    return math_.compare(Predicate::Ne, exact, math_.resize(product, bits, sign));
  }

  // No type is that wide, so multiply the magnitudes and compare with the largest allowed.
  const bool is_signed = sign == Sign::Signed;
  const Scalar x = math_.resize(is_signed ? absolute(a) : a, 128);
  const Scalar y = math_.resize(is_signed ? absolute(b) : b, 128);
  Scalar largest = math_.resize(math_.all_ones(is_signed ? a.bits - 1 : a.bits), 128);
  if (is_signed) {  // A negative product may go one further.
    const Scalar is_negative = truth(math_.is_negative(math_.binary(Xor, a, b)));
    largest = math_.binary(Add, largest, math_.resize(is_negative, 128));
  }
  const NodeId is_too_large = math_.compare(Predicate::Ugt, math_.binary(Mul, x, y), largest);
  return dag_.binary(Op::Or, exceeds_128_bits(x, y), is_too_large);
}

// A product does if both high halves are set, if either cross product needs more than 64 bits, or
// if adding up its high half carries.
NodeId BitTricks::exceeds_128_bits(Scalar a, Scalar b) {
  const NodeId is_a_large = is_nonzero(a.high);
  NodeId result = dag_.binary(Op::And, is_a_large, is_nonzero(b.high));
  result = dag_.binary(Op::Or, result, is_nonzero(dag_.binary(Op::MulHighUnsigned, a.high, b.low)));
  result = dag_.binary(Op::Or, result, is_nonzero(dag_.binary(Op::MulHighUnsigned, a.low, b.high)));
  const NodeId carried = dag_.binary(Op::MulHighUnsigned, a.low, b.low);
  return dag_.binary(Op::Or, result,
                     dag_.compare(Condition::Below, math_.binary(Mul, a, b).high, carried));
}

Scalar BitTricks::saturating(ir::Opcode opcode, Sign sign, Scalar a, Scalar b) {
  const auto [value, overflowed] = with_overflow(opcode, sign, a, b);
  Scalar limit = opcode == Add ? math_.all_ones(a.bits) : math_.number(a.bits, 0);
  if (sign == Sign::Signed) {  // The largest number, with every bit flipped if `a` is negative.
    const Scalar largest = math_.binary(LShr, math_.all_ones(a.bits), math_.number(a.bits, 1));
    limit = math_.binary(Xor, math_.binary(AShr, a, a.bits - 1), largest);
  }
  return math_.select(overflowed, limit, value);
}

Scalar BitTricks::choose(Predicate predicate, Scalar a, Scalar b) {
  return math_.select(math_.compare(predicate, a, b), a, b);
}

Scalar BitTricks::three_way_compare(Sign sign, Scalar a, Scalar b, unsigned bits) {
  const bool is_signed = sign == Sign::Signed;
  const auto counted = [&](Predicate predicate) {
    return math_.resize(truth(math_.compare(predicate, a, b)), bits);
  };
  const Scalar above = counted(is_signed ? Predicate::Sgt : Predicate::Ugt);
  return math_.binary(Sub, above, counted(is_signed ? Predicate::Slt : Predicate::Ult));
}

Scalar BitTricks::absolute(Scalar a) {
  const Scalar opposite = negated(a);
  return math_.select(math_.is_negative(a), opposite, a);
}

Scalar BitTricks::count_zeros(Side side, Scalar a) {
  const bool is_leading = side == Side::Left;
  // The count within one register, plus `passed`; or `otherwise`, if the register is all zeros.
  const auto scan = [&](NodeId word, unsigned bits, unsigned passed, NodeId otherwise) {
    const Op op = is_leading ? Op::ScanReverse : Op::ScanForward;
    const NodeId place = math_.convert(dag_.unary(op, dag_.kind(word), word), Kind::I32);
    const NodeId count =
        is_leading ? dag_.binary(Op::Sub, dag_.constant(Kind::I32, passed + bits - 1), place)
                   : dag_.binary(Op::Add, place, passed);
    return dag_.select(is_nonzero(word), count, otherwise);
  };
  NodeId count = dag_.constant(Kind::I32, a.bits);
  if (!a.is_wide()) {
    count = scan(a.low, a.bits, 0, count);
  } else if (is_leading) {
    count = scan(a.high, a.bits - 64, 0, scan(a.low, 64, a.bits - 64, count));
  } else {
    count = scan(a.low, 64, 0, scan(a.high, a.bits - 64, 64, count));
  }
  return math_.resize({count, {}, 32}, a.bits);
}

Scalar BitTricks::repeated(unsigned bits, std::uint8_t byte) {
  const std::uint64_t word = one_in_each_byte * byte;
  return math_.number(bits, word, word);
}

// Adds neighbouring bits, then pairs, then nibbles; a multiplication sums the bytes in the top one.
Scalar BitTricks::count_ones(Scalar a) {
  const unsigned bits = std::max(32U, std::bit_ceil(a.bits));
  Scalar sums = math_.resize(a, bits);
  for (const auto& [shift, byte] : {std::pair{1, 0x55}, {2, 0x33}, {4, 0x0F}}) {
    const Scalar mask = repeated(bits, byte);
    const Scalar odd = math_.binary(And, math_.binary(LShr, sums, shift), mask);
    sums = math_.binary(Add, odd, math_.binary(And, sums, mask));
  }
  return math_.resize(math_.binary(LShr, math_.binary(Mul, sums, repeated(bits, 1)), bits - 8),
                      a.bits);
}

Scalar BitTricks::swap_bytes(Scalar a) {
  const auto swapped = [&](NodeId word) { return dag_.unary(Op::ByteSwap, dag_.kind(word), word); };
  const Scalar whole = a.is_wide() ? Scalar{swapped(a.high), swapped(a.low), 128}
                                   : Scalar{swapped(a.low), {}, bits_of(dag_.kind(a.low))};
  return math_.resize(math_.binary(LShr, whole, whole.bits - a.bits), a.bits);
}

// Reverses the bytes, then within each the nibbles, the pairs and the bits.
Scalar BitTricks::reverse_bits(Scalar a) {
  const unsigned bits = std::max(32U, std::bit_ceil(a.bits));
  Scalar result = swap_bytes(math_.resize(a, bits));
  for (const auto& [shift, byte] : {std::pair{4, 0x0F}, {2, 0x33}, {1, 0x55}}) {
    const Scalar mask = repeated(bits, byte);
    const Scalar down = math_.binary(And, math_.binary(LShr, result, shift), mask);
    result = math_.binary(Or, down, math_.binary(Shl, math_.binary(And, result, mask), shift));
  }
  return math_.resize(math_.binary(LShr, result, bits - a.bits), a.bits);
}

// Shifts `high` and `low` as one number, and keeps the half on that side.
Scalar BitTricks::funnel_shift(Side side, Scalar high, Scalar low, Scalar amount) {
  const bool is_left = side == Side::Left;
  const unsigned bits = high.bits;
  if (bits == 1) return is_left ? high : low;
  if (high.low == low.low && (bits == 32 || bits == 64)) {
    return {dag_.binary(Op::RotateLeft, high.low, is_left ? amount.low : negated(amount).low),
            {},
            bits};
  }

  // The amount counts modulo the width. Each unit of a high half is worth 2^64 % bits.
  NodeId count = dag_.binary(Op::URem, amount.low, bits);
  if (amount.is_wide()) {
    const std::uint64_t worth = -std::uint64_t{bits} % bits;
    const NodeId carried = dag_.binary(Op::Mul, dag_.binary(Op::URem, amount.high, bits), worth);
    count = dag_.binary(Op::URem, dag_.binary(Op::Add, count, carried), bits);
  }
  const Scalar near = math_.resize({count, {}, std::min(bits, 64U)}, bits);
  // The other shift is made in two steps, since it may be by the whole width.
  const Scalar far = math_.binary(Sub, math_.number(bits, bits - 1), near);
  const Scalar up =
      is_left ? math_.binary(Shl, high, near) : math_.binary(Shl, math_.binary(Shl, high, 1), far);
  const Scalar down =
      is_left ? math_.binary(LShr, math_.binary(LShr, low, 1), far) : math_.binary(LShr, low, near);
  return math_.binary(Or, up, down);
}

// Each of the ten classes is a range of bit patterns.
NodeId BitTricks::is_floating_class(NodeId value, unsigned classes) {
  const unsigned bits = bits_of(dag_.kind(value));
  const Kind kind = integer_kind(bits);
  const std::uint64_t sign = 1ULL << (bits - 1);
  const std::uint64_t normal = 1ULL << (bits == 32 ? 23 : 52);
  const std::uint64_t infinity = sign - normal;
  const std::uint64_t quiet = infinity + normal / 2;
  // Zero, subnormal, normal, infinite, signalling and quiet begin at these.
  const std::array<std::uint64_t, 7> starts = {0, 1, normal, infinity, infinity + 1, quiet, sign};
  // The bit of `classes` that asks for each range. A NaN has the same for either sign.
  constexpr std::array<unsigned, 6> positive_class = {6, 7, 8, 9, 0, 1};
  constexpr std::array<unsigned, 6> negative_class = {5, 4, 3, 2, 0, 1};

  const NodeId pattern = math_.reinterpret(value, kind);
  NodeId result = dag_.constant(Kind::I32, 0);
  for (std::size_t range = 0; range < positive_class.size(); ++range) {
    for (const bool is_negative : {false, true}) {
      if ((classes >> (is_negative ? negative_class : positive_class)[range] & 1) == 0) continue;
      const NodeId offset = dag_.binary(Op::Sub, pattern, starts[range] + (is_negative ? sign : 0));
      const NodeId length = dag_.constant(kind, starts[range + 1] - starts[range]);
      result = dag_.binary(Op::Or, result, dag_.compare(Condition::Below, offset, length));
    }
  }
  return result;
}

}  // namespace rootwalk::isel
