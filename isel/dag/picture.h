// Copies a DAG into the plain form that an account holds.
#pragma once

#include <span>

#include "isel/account.h"
#include "isel/context.h"
#include "isel/dag/dag.h"

namespace rootwalk::isel {

// After the combiner, once uses are counted.
DagPicture picture_before_selection(const Context& context, const Dag& dag);

// After scheduling, which put the instructions in `order`.
DagPicture picture_after_selection(const Context& context, const Dag& dag,
                                   std::span<const NodeId> order);

}  // namespace rootwalk::isel
