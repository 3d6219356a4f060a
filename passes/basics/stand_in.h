// New instructions that stand for old ones.
//
// The passes make values that the input doesn't have, such as `%obj.relocated` and `%obj.base`.
// Each borrows the name, position and origin of the value that it was made for, and a suffix tells
// the two apart. That is how a message or a picture can follow `%obj` through every stage.
#pragma once

#include <array>
#include <cstdint>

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

}  // namespace rootwalk::passes
