#include "regalloc/hints.h"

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
    const auto instructions = function.instructions(block);
    for (std::size_t index = instructions.size(); index-- > 0;) {
      const machine::Instruction& instruction = instructions[index];
      point -= 2;
      const auto operands = function.operands(instruction);
      for (const machine::Operand& operand : operands) {
        if (operand.role != Role::Result && operand.reg != Register::None)
          hints_[operand.value].wanted = operand.reg;
      }
      if (operands.size() < 2 || operands[0].role != Role::Result) continue;
      const bool is_overwritten =
          operands[1].role == Role::Tied || instruction.opcode == Opcode::Copy ||
          instruction.opcode == Opcode::Add || instruction.opcode == Opcode::Lea;
      if (is_overwritten && !intervals.is_live(operands[1].value, point + 1)) {
        hints_[operands[1].value].leader = leader(operands[0].value);
      }
    }
  }
}

}  // namespace rootwalk::regalloc
