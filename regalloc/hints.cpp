#include "regalloc/hints.h"

#include <span>

namespace rootwalk::regalloc {

using machine::Opcode;
using machine::Role;

// Backward, so that a value's first use has the last word, and a leader is known before its
// followers.
void Hints::compute(const machine::Function& function, const Flow& flow,
                    const Intervals& intervals) {
  hints_.assign(function.virtuals.size());
  for (std::size_t place = flow.order().size(); place-- > 0;) {
    const BlockId block{flow.order()[place]};
    if (function.blocks[block].is_cold) continue;
    for (const machine::Edge& edge : function.successors(block)) {
      const auto arguments = function.arguments(edge);
      for (std::size_t index = 0; index < arguments.size(); ++index) {
        hints_[arguments[index]].leader = function.parameters(edge.target)[index];
      }
    }

    Point point = intervals.span_of(block).end;
    const std::span<const machine::Instruction> instructions = function.instructions(block);
    for (std::size_t index = instructions.size(); index-- > 0;) {
      point -= points_per_instruction;
      add_hints(function, intervals, instructions[index], point + 1);
    }
  }
}

void Hints::add_hints(const machine::Function& function, const Intervals& intervals,
                      const machine::Instruction& instruction, Point after) {
  const std::span<const machine::Operand> operands = function.operands(instruction);
  for (const auto& [value, role, fixed] : operands) {
    if (role != Role::Result && fixed != Register::None) hints_[value].wanted = fixed;
  }

  // These are shorter, or vanish, if the result can take the register of a source that dies.
  if (operands.size() < 2 || operands[0].role != Role::Result) return;
  const Opcode opcode = instruction.opcode;
  const bool likes_overwriting = operands[1].role == Role::Tied || opcode == Opcode::Copy ||
                                 opcode == Opcode::Add || opcode == Opcode::Lea;
  if (likes_overwriting && !intervals.is_live(operands[1].value, after)) {
    hints_[operands[1].value].leader = leader(operands[0].value);
  }
}

}  // namespace rootwalk::regalloc
