// The verifier's rules for single instructions, which verifier.cpp applies to each in turn. Each
// function throws at the first rule that is broken.
#pragma once

#include <span>

#include "ir/module.h"

namespace rootwalk::ir {

// The types of any instruction but a call, gc.result or gc.relocate. It need not be part of the
// function yet.
void check_operation(const Module& module, const Function& function, const Value& value,
                     std::span<const ValueId> operands);

// A call or invoke. `next` is the instruction after it, if there is one.
void check_call(const Module& module, const Function& function, ValueId call, ValueId next);

// A gc.result or gc.relocate. `statepoints` is from `statepoints_of_tokens`.
void check_projection(const Module& module, const Function& function, ValueId projection,
                      const Table<ValueId, ValueId>& statepoints);

// The attributes of a parameter or argument of the given type.
void check_passing(const Module& module, const Attributes& attributes, TypeId type,
                   Position position);

// Refuses a vector argument or result that another compiler's code would look for elsewhere.
void check_wide_vectors(const Module& module);

}  // namespace rootwalk::ir
