// Division by a constant, as a multiplication and some shifts.
//
// This is Granlund and Montgomery's method: multiply by 2^k / divisor, rounded up, and shift right
// by k. With k large enough, the error from rounding never reaches the quotient's lowest bit.
#pragma once

#include <cstdint>

#include "isel/dag/dag.h"

namespace rootwalk::isel {

// The divisor must not be 0.
NodeId divide_unsigned(Dag& dag, NodeId dividend, std::uint64_t divisor);
NodeId divide_signed(Dag& dag, NodeId dividend, std::int64_t divisor);

}  // namespace rootwalk::isel
