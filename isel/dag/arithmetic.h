// Arithmetic on the IR's scalars, of any width, in terms of the DAG's 32- and 64-bit operations.
//
// An integer is kept zero-extended to the registers that hold it. So an operation is done at the
// registers' width and then *wrapped* to the integer's, and one that reads the sign first *fills*
// the spare bits with it. The combiner drops the masks that turn out to do nothing.
#pragma once

#include <cstdint>

#include "ir/function.h"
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

// The operation for an integer or floating-point instruction with two operands, other than `frem`.
Op operation_of(ir::Opcode opcode);

class Arithmetic {
 public:
  explicit Arithmetic(Dag& dag) : dag_(dag) {}

  Scalar number(unsigned bits, std::uint64_t low, std::uint64_t high = 0);
  Scalar all_ones(unsigned bits) { return number(bits, UINT64_MAX, UINT64_MAX); }
  Scalar wrap(Scalar value);
  Scalar resize(Scalar value, unsigned bits, Sign sign = Sign::Unsigned);

  // Add to Xor. Division is for 64 bits at most.
  Scalar binary(ir::Opcode opcode, Scalar a, Scalar b);
  Scalar binary(ir::Opcode opcode, Scalar a, std::uint64_t b) {
    return binary(opcode, a, number(a.bits, b));
  }
  NodeId compare(ir::Predicate predicate, Scalar a, Scalar b);
  NodeId is_negative(Scalar a) { return compare(ir::Predicate::Slt, a, number(a.bits, 0)); }
  Scalar select(NodeId condition, Scalar if_true, Scalar if_false);

  // These are for 64 bits at most.
  NodeId to_floating(Scalar value, Kind kind, Sign sign);
  Scalar from_floating(NodeId value, unsigned bits, Sign sign);

  NodeId compare_floating(ir::Predicate predicate, NodeId a, NodeId b);
  NodeId sign_bit(Kind floating) {
    return dag_.constant(floating, 1ULL << (bits_of(floating) - 1));
  }

  // The same bits as another kind of the same size.
  NodeId reinterpret(NodeId value, Kind kind);
  // Between I32 and I64, with zeros.
  NodeId convert(NodeId value, Kind kind);

 private:
  NodeId fill(NodeId value, unsigned bits);
  Scalar fill(Scalar value);
  Scalar wide_binary(Op op, Scalar a, Scalar b);
  Scalar wide_shift(Op op, Scalar a, NodeId amount);

  Dag& dag_;
};

}  // namespace rootwalk::isel
