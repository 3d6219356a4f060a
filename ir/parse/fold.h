// Works out constant expressions.
//
// An object file can hold a number, a symbol plus an offset, or the distance between two symbols.
// An expression is folded if its value is one of those.
#pragma once

#include <span>

#include "ir/module.h"
#include "ir/parse/numbers.h"

namespace rootwalk::ir {

// The Number with the low bits of `value`.
ValueId wide_number(Module& module, TypeId type, Wide value);

// The constant that an operation gives, or nothing. The operation must be well typed.
ValueId fold(Module& module, const Value& operation, std::span<const ValueId> operands);

}  // namespace rootwalk::ir
