// Arithmetic on the IR's scalars, of any width, in terms of the DAG's 32- and 64-bit operations.
//
// An integer is kept zero-extended to the registers that hold it. So an operation is done at the
// registers' width and then *wrapped* to the integer's: adding two i8s is `(a + b) & 0xFF`. An
// operation that reads the sign first *fills* the spare bits with it. The combiner drops the masks
// that turn out to do nothing. An integer of more than 64 bits takes two registers.
#include <bit>
#include <string>

#include "ir/diagnostic.h"
#include "isel/dag/builder.h"

namespace rootwalk::isel {

using ir::Predicate;

Scalar Arithmetic::number(unsigned bits, std::uint64_t low, std::uint64_t high) {
  const NodeId first = dag.constant(integer_kind(bits), low & low_mask(bits));
  return {first, bits > 64 ? dag.constant(Kind::I64, high & low_mask(bits - 64)) : NodeId{}, bits};
}

Scalar Arithmetic::wrap(Scalar value) {
  NodeId& top = value.is_wide() ? value.high : value.low;
  const unsigned bits = value.is_wide() ? value.bits - 64 : value.bits;
  if (bits < bits_of(dag.kind(top))) top = dag.binary(Op::And, top, low_mask(bits));
  return value;
}

NodeId Arithmetic::fill(NodeId value, unsigned bits) {
  const Kind kind = dag.kind(value);
  const unsigned spare = bits_of(kind) - bits;
  if (spare == 0) return value;
  if (bits >= 8 && std::has_single_bit(bits)) {
    return dag.unary(Op::SignExtend, kind, value, bits / 8);
  }
  if (bits == 1) return dag.binary(Op::Sub, dag.constant(kind, 0), value);
  return dag.binary(Op::AShr, dag.binary(Op::Shl, value, spare), spare);
}

Scalar Arithmetic::fill(Scalar value) {
  if (value.is_wide()) return {value.low, fill(value.high, value.bits - 64), 128};
  return {fill(value.low, value.bits), {}, bits_of(dag.kind(value.low))};
}

NodeId Arithmetic::reinterpret(NodeId value, Kind kind) {
  if (dag.kind(value) == kind) return value;
  const bool is_same_bank = bank_of(dag.kind(value)) == bank_of(kind);
  return dag.unary(is_same_bank ? Op::Copy : Op::Bitcast, kind, value);
}

NodeId Arithmetic::convert(NodeId value, Kind kind) {
  if (dag.kind(value) == kind) return value;
  return kind == Kind::I32 ? dag.unary(Op::Truncate, kind, value)
                           : dag.unary(Op::ZeroExtend, kind, value, 4);
}

Scalar Arithmetic::resize(Scalar value, unsigned bits, Sign sign) {
  if (bits == value.bits) return value;
  const Kind kind = integer_kind(bits);
  if (bits < value.bits) {
    return wrap({convert(value.low, kind), bits > 64 ? value.high : NodeId{}, bits});
  }
  if (sign == Sign::Unsigned) {
    if (bits > 64 && !value.high) value.high = dag.constant(Kind::I64, 0);
    return {convert(value.low, kind), value.high, bits};
  }
  // Extend the sign through the low register, and from there to the high one.
  if (dag.kind(value.low) == kind) {
    value = fill(value);
  } else if (value.bits == 8 || value.bits == 16) {
    value.low = dag.unary(Op::SignExtend, kind, value.low, value.bits / 8);
  } else {
    value.low = dag.unary(Op::SignExtend, kind, fill(value).low, 4);
  }
  if (bits > 64 && !value.high) value.high = dag.binary(Op::AShr, value.low, 63);
  return wrap({value.low, value.high, bits});
}

Scalar Arithmetic::binary(Op op, Scalar a, Scalar b) {
  const unsigned bits = a.bits;
  if (op == Op::SDiv || op == Op::SRem) b = fill(b);
  if (op == Op::SDiv || op == Op::SRem || op == Op::AShr) a = fill(a);
  Scalar result = a.is_wide() ? wide_binary(op, a, b) : Scalar{dag.binary(op, a.low, b.low)};
  result.bits = bits;
  const bool stays_narrow =
      info(op).has(OpInfo::bitwise) || op == Op::LShr || op == Op::UDiv || op == Op::URem;
  return stays_narrow ? result : wrap(result);
}

// As on paper, with two digits of 64 bits each.
Scalar Arithmetic::wide_binary(Op op, Scalar a, Scalar b) {
  if (op == Op::Shl || op == Op::LShr || op == Op::AShr) return wide_shift(op, a, b.low);
  const NodeId low = dag.binary(op, a.low, b.low);
  if (op == Op::Mul) {
    const NodeId one = dag.binary(Op::Mul, a.low, b.high);
    const NodeId other = dag.binary(Op::Mul, a.high, b.low);
    const NodeId carried = dag.binary(Op::MulHighUnsigned, a.low, b.low);
    return {low, dag.binary(Op::Add, dag.binary(Op::Add, carried, one), other)};
  }
  const NodeId high = dag.binary(op, a.high, b.high);
  if (info(op).has(OpInfo::bitwise)) return {low, high};
  if (op != Op::Add && op != Op::Sub) {
    throw Error("unsupported: `" + std::string(info(op).name) + "` of more than 64 bits");
  }
  const NodeId carry = op == Op::Add ? dag.compare(Predicate::Ult, low, a.low)
                                     : dag.compare(Predicate::Ult, a.low, b.low);
  return {low, dag.binary(op, high, convert(carry, Kind::I64))};
}

// Bits leave one half for the other. From 64 on, the half that they enter gets nothing else.
Scalar Arithmetic::wide_shift(Op op, Scalar a, NodeId amount) {
  const bool is_left = op == Op::Shl;
  const NodeId leaving = is_left ? a.low : a.high;
  const NodeId entering = is_left ? a.high : a.low;
  const Op backward = is_left ? Op::LShr : Op::Shl;
  const NodeId zero = dag.constant(Kind::I64, 0);

  const NodeId within = dag.binary(Op::And, amount, 63);
  const NodeId shifted = dag.binary(op, leaving, within);
  // In two steps, since a shift by 64 would shift by 0.
  const NodeId rest = dag.binary(Op::Xor, within, 63);
  const NodeId crossing = dag.binary(backward, dag.binary(backward, leaving, 1), rest);
  const NodeId joined =
      dag.binary(Op::Or, dag.binary(is_left ? op : Op::LShr, entering, within), crossing);
  const NodeId vacant = op == Op::AShr ? dag.binary(Op::AShr, leaving, 63) : zero;

  const NodeId is_far = dag.compare(Predicate::Ne, dag.binary(Op::And, amount, 64), zero);
  const NodeId left_behind = dag.select(is_far, vacant, shifted);
  const NodeId entered = dag.select(is_far, shifted, joined);
  return is_left ? Scalar{left_behind, entered} : Scalar{entered, left_behind};
}

NodeId Arithmetic::compare(Predicate predicate, Scalar a, Scalar b) {
  if (info(predicate).is_signed()) {
    a = fill(a);
    b = fill(b);
  }
  if (!a.is_wide()) return dag.compare(predicate, a.low, b.low);

  // The high halves decide unless they are equal. The low halves have no sign.
  const NodeId by_low = dag.compare(info(predicate).as_unsigned, a.low, b.low);
  const NodeId by_high = dag.compare(predicate, a.high, b.high);
  return dag.select(dag.compare(Predicate::Eq, a.high, b.high), by_low, by_high);
}

Scalar Arithmetic::select(NodeId condition, Scalar if_true, Scalar if_false) {
  const NodeId low = dag.select(condition, if_true.low, if_false.low);
  if (!if_true.is_wide()) return {low, {}, if_true.bits};
  return {low, dag.select(condition, if_true.high, if_false.high), if_true.bits};
}

NodeId Arithmetic::to_floating(Scalar value, Kind kind, Sign sign) {
  if (sign == Sign::Signed) return dag.unary(Op::IntToFloat, kind, fill(value).low);
  if (value.bits < 64) return dag.unary(Op::IntToFloat, kind, convert(value.low, Kind::I64));
  // IntToFloat reads its input as signed. Halve a large one, keeping its low bit for the rounding.
  const NodeId is_large = is_negative(value);
  const NodeId low_bit = dag.binary(Op::And, value.low, 1);
  const NodeId half = dag.binary(Op::Or, dag.binary(Op::LShr, value.low, 1), low_bit);
  const NodeId result = dag.unary(Op::IntToFloat, kind, dag.select(is_large, half, value.low));
  return dag.select(is_large, dag.binary(Op::FAdd, result, result), result);
}

Scalar Arithmetic::from_floating(NodeId value, unsigned bits, Sign sign) {
  const Kind kind = sign == Sign::Signed ? integer_kind(bits) : Kind::I64;
  NodeId result = dag.unary(Op::FloatToInt, kind, value);
  if (sign == Sign::Unsigned && bits == 64) {
    // From 2^63 up the conversion gives just the top bit. The others come from value - 2^63.
    const bool is_float = dag.kind(value) == Kind::F32;
    const std::uint64_t limit =
        is_float ? std::bit_cast<std::uint32_t>(0x1p63F) : std::bit_cast<std::uint64_t>(0x1p63);
    const NodeId rest = dag.unary(Op::FloatToInt, kind, dag.binary(Op::FSub, value, limit));
    result =
        dag.binary(Op::Or, result, dag.binary(Op::And, rest, dag.binary(Op::AShr, result, 63)));
  }
  return resize({result, {}, bits_of(kind)}, bits);
}

}  // namespace rootwalk::isel
