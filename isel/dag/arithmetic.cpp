#include "isel/dag/arithmetic.h"

#include <bit>

#include "isel/x86.h"

namespace rootwalk::isel {

using ir::Opcode;
using ir::Predicate;

Op operation_of(Opcode opcode) {
  switch (opcode) {
    case Opcode::Add: return Op::Add;
    case Opcode::Sub: return Op::Sub;
    case Opcode::Mul: return Op::Mul;
    case Opcode::UDiv: return Op::UDiv;
    case Opcode::SDiv: return Op::SDiv;
    case Opcode::URem: return Op::URem;
    case Opcode::SRem: return Op::SRem;
    case Opcode::Shl: return Op::Shl;
    case Opcode::LShr: return Op::LShr;
    case Opcode::AShr: return Op::AShr;
    case Opcode::And: return Op::And;
    case Opcode::Or: return Op::Or;
    case Opcode::FAdd: return Op::FAdd;
    case Opcode::FSub: return Op::FSub;
    case Opcode::FMul: return Op::FMul;
    case Opcode::FDiv: return Op::FDiv;
    default: return Op::Xor;
  }
}

Scalar Arithmetic::number(unsigned bits, std::uint64_t low, std::uint64_t high) {
  const NodeId first = dag_.constant(integer_kind(bits), low & low_mask(bits));
  return {first, bits > 64 ? dag_.constant(Kind::I64, high & low_mask(bits - 64)) : NodeId{}, bits};
}

Scalar Arithmetic::wrap(Scalar value) {
  NodeId& top = value.is_wide() ? value.high : value.low;
  const unsigned bits = value.is_wide() ? value.bits - 64 : value.bits;
  if (bits < bits_of(dag_.kind(top))) top = dag_.binary(Op::And, top, low_mask(bits));
  return value;
}

NodeId Arithmetic::fill(NodeId value, unsigned bits) {
  const Kind kind = dag_.kind(value);
  const unsigned spare = bits_of(kind) - bits;
  if (spare == 0) return value;
  if (bits >= 8 && std::has_single_bit(bits)) {
    return dag_.unary(Op::SignExtend, kind, value, bits / 8);
  }
  if (bits == 1) return dag_.binary(Op::Sub, dag_.constant(kind, 0), value);
  return dag_.binary(Op::AShr, dag_.binary(Op::Shl, value, spare), spare);
}

Scalar Arithmetic::fill(Scalar value) {
  if (value.is_wide()) return {value.low, fill(value.high, value.bits - 64), 128};
  return {fill(value.low, value.bits), {}, bits_of(dag_.kind(value.low))};
}

NodeId Arithmetic::reinterpret(NodeId value, Kind kind) {
  if (dag_.kind(value) == kind) return value;
  const bool is_same_bank = bank_of(dag_.kind(value)) == bank_of(kind);
  return dag_.unary(is_same_bank ? Op::Copy : Op::MoveBits, kind, value);
}

NodeId Arithmetic::convert(NodeId value, Kind kind) {
  if (dag_.kind(value) == kind) return value;
  return kind == Kind::I32 ? dag_.unary(Op::Truncate, kind, value)
                           : dag_.unary(Op::ZeroExtend, kind, value, 4);
}

Scalar Arithmetic::resize(Scalar value, unsigned bits, Sign sign) {
  if (bits == value.bits) return value;
  const Kind kind = integer_kind(bits);
  if (bits < value.bits) {
    return wrap({convert(value.low, kind), bits > 64 ? value.high : NodeId{}, bits});
  }
  if (sign == Sign::Unsigned) {
    if (bits > 64 && !value.high) value.high = dag_.constant(Kind::I64, 0);
    return {convert(value.low, kind), value.high, bits};
  }
  // Extend the sign through the low register, and from there to the high one.
  if (dag_.kind(value.low) == kind) {
    value = fill(value);
  } else if (value.bits == 8 || value.bits == 16) {
    value.low = dag_.unary(Op::SignExtend, kind, value.low, value.bits / 8);
  } else {
    value.low = dag_.unary(Op::SignExtend, kind, fill(value).low, 4);
  }
  if (bits > 64 && !value.high) value.high = dag_.binary(Op::AShr, value.low, 63);
  return wrap({value.low, value.high, bits});
}

Scalar Arithmetic::binary(Opcode opcode, Scalar a, Scalar b) {
  const Op op = operation_of(opcode);
  const unsigned bits = a.bits;
  if (op == Op::SDiv || op == Op::SRem) b = fill(b);
  if (op == Op::SDiv || op == Op::SRem || op == Op::AShr) a = fill(a);
  Scalar result = a.is_wide() ? wide_binary(op, a, b) : Scalar{dag_.binary(op, a.low, b.low)};
  result.bits = bits;
  const bool stays_narrow = op == Op::And || op == Op::Or || op == Op::Xor || op == Op::LShr ||
                            op == Op::UDiv || op == Op::URem;
  return stays_narrow ? result : wrap(result);
}

// As on paper, with two digits of 64 bits each.
Scalar Arithmetic::wide_binary(Op op, Scalar a, Scalar b) {
  if (op == Op::Shl || op == Op::LShr || op == Op::AShr) return wide_shift(op, a, b.low);
  const NodeId low = dag_.binary(op, a.low, b.low);
  if (op == Op::Mul) {
    const NodeId one = dag_.binary(Op::Mul, a.low, b.high);
    const NodeId other = dag_.binary(Op::Mul, a.high, b.low);
    const NodeId carried = dag_.binary(Op::MulHighUnsigned, a.low, b.low);
    return {low, dag_.binary(Op::Add, dag_.binary(Op::Add, carried, one), other)};
  }
  const NodeId high = dag_.binary(op, a.high, b.high);
  if (op != Op::Add && op != Op::Sub) return {low, high};
  const NodeId carry = op == Op::Add ? dag_.compare(Condition::Below, low, a.low)
                                     : dag_.compare(Condition::Below, a.low, b.low);
  return {low, dag_.binary(op, high, convert(carry, Kind::I64))};
}

// Bits leave one half for the other. From 64 on, the half that they enter gets nothing else.
Scalar Arithmetic::wide_shift(Op op, Scalar a, NodeId amount) {
  const bool is_left = op == Op::Shl;
  const NodeId leaving = is_left ? a.low : a.high;
  const NodeId entering = is_left ? a.high : a.low;
  const Op backward = is_left ? Op::LShr : Op::Shl;
  const NodeId zero = dag_.constant(Kind::I64, 0);

  const NodeId within = dag_.binary(Op::And, amount, 63);
  const NodeId shifted = dag_.binary(op, leaving, within);
  // In two steps, since a shift by 64 would shift by 0.
  const NodeId rest = dag_.binary(Op::Xor, within, 63);
  const NodeId crossing = dag_.binary(backward, dag_.binary(backward, leaving, 1), rest);
  const NodeId joined =
      dag_.binary(Op::Or, dag_.binary(is_left ? op : Op::LShr, entering, within), crossing);
  const NodeId vacant = op == Op::AShr ? dag_.binary(Op::AShr, leaving, 63) : zero;

  const NodeId is_far = dag_.compare(Condition::NotEqual, dag_.binary(Op::And, amount, 64), zero);
  const NodeId left_behind = dag_.select(is_far, vacant, shifted);
  const NodeId entered = dag_.select(is_far, shifted, joined);
  return is_left ? Scalar{left_behind, entered} : Scalar{entered, left_behind};
}

NodeId Arithmetic::compare(Predicate predicate, Scalar a, Scalar b) {
  const Condition condition = flag_test(predicate).condition;
  if (is_signed(predicate)) {
    a = fill(a);
    b = fill(b);
  }
  if (!a.is_wide()) return dag_.compare(condition, a.low, b.low);

  // The high halves decide unless they are equal. The low halves have no sign.
  constexpr int to_unsigned = static_cast<int>(Predicate::Ugt) - static_cast<int>(Predicate::Sgt);
  const auto for_low = is_signed(predicate)
                           ? static_cast<Predicate>(static_cast<int>(predicate) + to_unsigned)
                           : predicate;
  const NodeId by_low = dag_.compare(flag_test(for_low).condition, a.low, b.low);
  const NodeId by_high = dag_.compare(condition, a.high, b.high);
  return dag_.select(dag_.compare(Condition::Equal, a.high, b.high), by_low, by_high);
}

Scalar Arithmetic::select(NodeId condition, Scalar if_true, Scalar if_false) {
  const NodeId low = dag_.select(condition, if_true.low, if_false.low);
  if (!if_true.is_wide()) return {low, {}, if_true.bits};
  return {low, dag_.select(condition, if_true.high, if_false.high), if_true.bits};
}

NodeId Arithmetic::to_floating(Scalar value, Kind kind, Sign sign) {
  if (sign == Sign::Signed) return dag_.unary(Op::IntToFloat, kind, fill(value).low);
  if (value.bits < 64) return dag_.unary(Op::IntToFloat, kind, convert(value.low, Kind::I64));
  // x86 converts only signed integers. Halve a large one, keeping its low bit for the rounding.
  const NodeId is_large = is_negative(value);
  const NodeId low_bit = dag_.binary(Op::And, value.low, 1);
  const NodeId half = dag_.binary(Op::Or, dag_.binary(Op::LShr, value.low, 1), low_bit);
  const NodeId result = dag_.unary(Op::IntToFloat, kind, dag_.select(is_large, half, value.low));
  return dag_.select(is_large, dag_.binary(Op::FAdd, result, result), result);
}

Scalar Arithmetic::from_floating(NodeId value, unsigned bits, Sign sign) {
  const Kind kind = sign == Sign::Signed ? integer_kind(bits) : Kind::I64;
  NodeId result = dag_.unary(Op::FloatToInt, kind, value);
  if (sign == Sign::Unsigned && bits == 64) {
    // From 2^63 up the conversion gives just the top bit. The others come from value - 2^63.
    const bool is_float = dag_.kind(value) == Kind::F32;
    const std::uint64_t limit =
        is_float ? std::bit_cast<std::uint32_t>(0x1p63F) : std::bit_cast<std::uint64_t>(0x1p63);
    const NodeId rest = dag_.unary(Op::FloatToInt, kind, dag_.binary(Op::FSub, value, limit));
    result =
        dag_.binary(Op::Or, result, dag_.binary(Op::And, rest, dag_.binary(Op::AShr, result, 63)));
  }
  return resize({result, {}, bits_of(kind)}, bits);
}

NodeId Arithmetic::compare_floating(Predicate predicate, NodeId a, NodeId b) {
  if (predicate == Predicate::True || predicate == Predicate::False) {
    return dag_.constant(Kind::I32, predicate == Predicate::True ? 1 : 0);
  }
  const FlagTest test = flag_test(predicate);
  const NodeId result =
      test.is_swapped ? dag_.compare(test.condition, b, a) : dag_.compare(test.condition, a, b);
  // A NaN sets the flag for "equal" too, and only parity tells it apart.
  if (predicate == Predicate::Oeq) {
    return dag_.binary(Op::And, result, dag_.compare(Condition::NoParity, a, b));
  }
  if (predicate == Predicate::Une) {
    return dag_.binary(Op::Or, result, dag_.compare(Condition::Parity, a, b));
  }
  return result;
}

}  // namespace rootwalk::isel
