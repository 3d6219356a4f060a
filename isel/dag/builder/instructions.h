// Builds the DAG for a run of IR instructions, by handing each to the file that knows its kind.
#pragma once

#include <span>

#include "isel/dag/builder/builder.h"

namespace rootwalk::isel {

void build_instructions(Builder& builder, std::span<const ValueId> instructions);

}  // namespace rootwalk::isel
