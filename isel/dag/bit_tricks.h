// The intrinsics that work on a number's bits, written once for every width in terms of plain
// arithmetic. None of them branches, so each stays within its block's DAG.
#pragma once

#include <cstdint>

#include "isel/dag/arithmetic.h"

namespace rootwalk::isel {

// The left is where the high bits are.
enum class Side : std::uint8_t { Left, Right };

class BitTricks {
 public:
  BitTricks(Dag& dag, Arithmetic& math) : dag_(dag), math_(math) {}

  struct Checked {
    Scalar value;
    NodeId overflowed;
  };
  // `opcode` is Add, Sub or Mul.
  Checked with_overflow(ir::Opcode opcode, Sign sign, Scalar a, Scalar b);
  Scalar saturating(ir::Opcode opcode, Sign sign, Scalar a, Scalar b);
  // `a` if the predicate holds of the two, and otherwise `b`: a minimum or maximum.
  Scalar choose(ir::Predicate predicate, Scalar a, Scalar b);
  Scalar three_way_compare(Sign sign, Scalar a, Scalar b, unsigned bits);
  Scalar absolute(Scalar a);
  Scalar count_zeros(Side side, Scalar a);
  Scalar count_ones(Scalar a);
  Scalar swap_bytes(Scalar a);
  Scalar reverse_bits(Scalar a);
  Scalar funnel_shift(Side side, Scalar high, Scalar low, Scalar amount);
  // `classes` has a bit for each class to test, as in `llvm.is.fpclass`.
  NodeId is_floating_class(NodeId value, unsigned classes);

 private:
  NodeId product_overflows(Sign sign, Scalar a, Scalar b, Scalar product);
  NodeId exceeds_128_bits(Scalar a, Scalar b);
  NodeId is_nonzero(NodeId a) {
    return dag_.compare(Condition::NotEqual, a, dag_.constant(dag_.kind(a), 0));
  }
  Scalar repeated(unsigned bits, std::uint8_t byte);
  Scalar negated(Scalar a) { return math_.binary(ir::Opcode::Sub, math_.number(a.bits, 0), a); }

  Dag& dag_;
  Arithmetic& math_;
};

}  // namespace rootwalk::isel
