// Calls that the IR doesn't show: of the C library and the compiler's runtime library, for what
// x86-64 has no instruction to do. None of them can collect, and all their arguments fit registers.
#pragma once

#include <initializer_list>
#include <string_view>

#include "isel/dag/builder/builder.h"

namespace rootwalk::isel {

// Each argument is one node. Absent ones are left out.
Scalar call_library(Builder& builder, std::string_view name,
                    std::initializer_list<NodeId> arguments,
                    ir::TypeId result = ir::types::void_type);

// Calls `name` for doubles, or `name` with an `f` for floats. Its result is a lane of the current
// instruction's.
Scalar call_math_function(Builder& builder, std::string_view name, Scalar a, Scalar b = {},
                          Scalar c = {});

}  // namespace rootwalk::isel
