// Arithmetic, comparisons, casts and address computations: the instructions that do to each lane of
// a vector just what they do to a scalar.
#pragma once

#include "isel/dag/builder/builder.h"

namespace rootwalk::isel {

Parts build_lane_by_lane(Builder& builder);

}  // namespace rootwalk::isel
