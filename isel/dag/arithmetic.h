// Arithmetic on the IR's scalars, of any width, in terms of the DAG's 32- and 64-bit operations.
//
// An integer is kept zero-extended to the registers that hold it. So an operation is done at the
// registers' width and then *wrapped* to the integer's: adding two i8s is `(a + b) & 0xFF`. An
// operation that reads the sign first *fills* the spare bits with it. The combiner drops the masks
// that turn out to do nothing. An integer of more than 64 bits takes two registers.
#pragma once

#include <cstdint>

#include "ir/opcode.h"
#include "isel/dag/dag.h"

namespace rootwalk::isel {

// An integer, pointer or floating-point number. `high` is an I64, present above 64 bits.
struct Scalar {
  NodeId low;
  NodeId high;
  unsigned bits = 0;

  bool is_wide() const { return bits > 64; }
};

// An i1.
inline Scalar truth(NodeId condition) { return {condition, {}, 1}; }

// Multiplying a byte by this repeats it.
inline constexpr std::uint64_t one_in_each_byte = 0x0101010101010101;

class Arithmetic {
 public:
  explicit Arithmetic(Dag& dag) : dag(dag) {}

  Scalar number(unsigned bits, std::uint64_t low, std::uint64_t high = 0);
  Scalar all_ones(unsigned bits) { return number(bits, UINT64_MAX, UINT64_MAX); }
  Scalar wrap(Scalar value);
  Scalar resize(Scalar value, unsigned bits, Sign sign = Sign::Unsigned);

  // Above 64 bits there is only Add, Sub, Mul, the three shifts and the bitwise operations.
  Scalar binary(Op op, Scalar a, Scalar b);
  Scalar binary(Op op, Scalar a, std::uint64_t b) { return binary(op, a, number(a.bits, b)); }
  NodeId compare(ir::Predicate predicate, Scalar a, Scalar b);
  NodeId is_negative(Scalar a) { return compare(ir::Predicate::Slt, a, number(a.bits, 0)); }
  Scalar select(NodeId condition, Scalar if_true, Scalar if_false);

  // These are for 64 bits at most.
  NodeId to_floating(Scalar value, Kind kind, Sign sign);
  Scalar from_floating(NodeId value, unsigned bits, Sign sign);

  NodeId sign_bit(Kind floating) { return dag.constant(floating, 1ULL << (bits_of(floating) - 1)); }

  // The same bits as another kind of the same size.
  NodeId reinterpret(NodeId value, Kind kind);
  // Between I32 and I64, with zeros.
  NodeId convert(NodeId value, Kind kind);

  Dag& dag;

 private:
  NodeId fill(NodeId value, unsigned bits);
  Scalar fill(Scalar value);
  Scalar wide_binary(Op op, Scalar a, Scalar b);
  Scalar wide_shift(Op op, Scalar a, NodeId amount);
};

}  // namespace rootwalk::isel
