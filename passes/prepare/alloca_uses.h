// The harmless things that can be done with an alloca.
//
// As long as its address is only loaded from, stored to and given to lifetime markers, the compiler
// sees everything that happens to it, and is free to keep its contents somewhere else.
#pragma once

#include <cstddef>

#include "ir/module.h"

namespace rootwalk::passes {

// Whether a value is an alloca that holds just one of its type.
inline bool is_single_alloca(const ir::Module& module, const ir::Function& function,
                             ir::ValueId value) {
  if (function[value].opcode != ir::Opcode::Alloca || !function[value].block) return false;
  const ir::ValueId count = function.operands(value)[0];
  return is_number(module, count) && signed_value(module, count) == 1;
}

// What an instruction loads or stores through one of its operands. Absent if it does anything else
// with it, or is volatile.
inline ir::TypeId type_accessed_through(const ir::Module& module, const ir::Function& function,
                                        ir::ValueId instruction, std::size_t operand) {
  const ir::Value& access = function[instruction];
  if (access.is_volatile) return {};
  if (access.opcode == ir::Opcode::Load) return access.type;
  if (access.opcode != ir::Opcode::Store || operand != 1) return {};
  return module.type_of(function, function.operands(instruction)[0]);
}

inline bool is_lifetime_marker(const ir::Module& module, const ir::Function& function,
                               ir::ValueId instruction) {
  const ir::Intrinsic intrinsic = intrinsic_of(module, function, instruction);
  return function[instruction].opcode == ir::Opcode::Call &&
         (intrinsic == ir::Intrinsic::LifetimeStart || intrinsic == ir::Intrinsic::LifetimeEnd);
}

}  // namespace rootwalk::passes
