// The integer intrinsics, written once for every width in terms of plain arithmetic.
#pragma once

#include "ir/intrinsic.h"
#include "isel/dag/arithmetic.h"

namespace rootwalk::isel {

class BitTricks {
 public:
  BitTricks(Dag& dag, Arithmetic& math) : dag_(dag), math_(math) {}

  struct Checked {
    Scalar value;
    NodeId overflowed;
  };
  // `opcode` is Add, Sub or Mul.
  Checked with_overflow(ir::Opcode opcode, bool is_signed, Scalar a, Scalar b);
  Scalar saturating(ir::Opcode opcode, bool is_signed, Scalar a, Scalar b);
  // `a` if the predicate holds of the two, and otherwise `b`: a minimum or maximum.
  Scalar choose(ir::Predicate predicate, Scalar a, Scalar b);
  Scalar three_way_compare(bool is_signed, Scalar a, Scalar b, unsigned bits);
  Scalar absolute(Scalar a);
  Scalar count_zeros(bool is_leading, Scalar a);
  Scalar count_ones(Scalar a);
  Scalar swap_bytes(Scalar a);
  Scalar reverse_bits(Scalar a);
  Scalar funnel_shift(bool is_left, Scalar high, Scalar low, Scalar amount);
  NodeId is_floating_class(NodeId value, unsigned classes);

 private:
  NodeId wide_product_overflows(Scalar a, Scalar b);
  NodeId is_nonzero(NodeId a) {
    return dag_.compare(Condition::NotEqual, a, dag_.constant(dag_.kind(a), 0));
  }
  Scalar repeated(unsigned bits, std::uint8_t byte);
  Scalar negated(Scalar a) { return math_.binary(ir::Opcode::Sub, math_.number(a.bits, 0), a); }

  Dag& dag_;
  Arithmetic& math_;
};

}  // namespace rootwalk::isel
