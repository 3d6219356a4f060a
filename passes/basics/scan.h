// Finding the instructions, or the uses, that a pass is interested in.
//
// Values keep no lists of their uses. A pass that needs some makes them here, in one walk.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "ir/function.h"

namespace rootwalk::passes {

// Lets a pass skip the many functions that don't concern it.
inline bool has_instruction(const ir::Function& function, ir::Opcode opcode) {
  return std::ranges::any_of(function.values, [&](const ir::Value& value) {
    return value.opcode == opcode && value.block;
  });
}

// The instructions that `is_wanted`, in layout order.
template <class Predicate>
std::vector<ir::ValueId> find_instructions(const ir::Function& function, Predicate is_wanted) {
  std::vector<ir::ValueId> found;
  for (const ir::BlockId block : function.layout) {
    for (const ir::ValueId instruction : function.blocks[block].instructions) {
      if (is_wanted(instruction)) found.push_back(instruction);
    }
  }
  return found;
}

// One operand of an instruction.
struct Use {
  ir::ValueId user;
  std::uint32_t operand = 0;
};

// The uses of the local values that `is_wanted`, by value.
template <class Predicate>
Groups<Use> find_uses(const ir::Function& function, Predicate is_wanted) {
  std::vector<Groups<Use>::Entry> entries;
  for (const ir::BlockId block : function.layout) {
    for (const ir::ValueId user : function.blocks[block].instructions) {
      const std::span<const ir::ValueId> operands = function.operands(user);
      for (std::uint32_t i = 0; i < operands.size(); ++i) {
        if (operands[i].is_local() && is_wanted(operands[i])) {
          entries.emplace_back(operands[i].index, Use{user, i});
        }
      }
    }
  }
  return {function.values.size(), entries};
}

}  // namespace rootwalk::passes
