// Small things that all parts of the rewrite share.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "ir/module.h"

namespace rootwalk::passes {

// A new instruction that takes its name, position and origin from `model`.
inline ir::Value standing_for(const ir::Value& model, ir::Opcode opcode, ir::TypeId type,
                              ir::Suffix suffix) {
  return {.opcode = opcode,
          .is_added_base = model.is_added_base || suffix == ir::Suffix::Base,
          .suffix = suffix,
          .name = model.name,
          .type = type,
          .position = model.position,
          .origin = model.origin};
}

// Creates `address + offset`, a getelementptr in bytes that stands for `model`.
inline ir::ValueId create_offset(ir::Module& module, ir::Function& function, ir::ValueId model,
                                 ir::Suffix suffix, ir::ValueId address, std::int64_t offset) {
  ir::Value sum = standing_for(function[model], ir::Opcode::GetElementPtr,
                               module.type_of(function, address), suffix);
  sum.element_type = ir::types::i8;
  return function.create(sum, std::array{address, module.number(ir::types::i64, offset)});
}

// Lets a part of the rewrite pass quickly over the many functions that don't concern it.
inline bool has_instruction(const ir::Function& function, ir::Opcode opcode) {
  return std::ranges::any_of(function.values, [&](const ir::Value& value) {
    return value.opcode == opcode && value.block;
  });
}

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

[[noreturn]] inline void reject_answer(std::string_view step, std::string_view fault) {
  throw Error("the " + std::string(step) + " step " + std::string(fault));
}

// A step may be a learner's, so nothing in its answer is used as an index unchecked.
inline void check_answer(bool holds, std::string_view step, std::string_view fault) {
  if (!holds) reject_answer(step, fault);
}

}  // namespace rootwalk::passes
