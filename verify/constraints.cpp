#include "verify/constraints.h"

#include <algorithm>
#include <span>
#include <vector>

namespace rootwalk::verify {
namespace {

using machine::Operand;
using machine::Register;
using machine::Role;

bool may_overwrite(const machine::Frame& frame, Register reg) {
  return !machine::callee_saved.contains(reg) ||
         std::ranges::find(frame.saved, reg) != frame.saved.end();
}

void check_instruction(const Code& code, Point point) {
  const auto require = [&](bool holds, const char* rule) { code.require(holds, point, rule); };
  const std::span<const Operand> operands = code.function.operands(code.at(point));
  for (const Operand& operand : operands) {
    require(operand.reg != Register::None || is_recorded(operand),
            "has an operand with no register");
    require(operand.role != Role::Tied || operand.reg == operands[0].reg,
            "must write its result over its first source");
    require(operand.role != Role::Result || may_overwrite(code.function.frame, operand.reg),
            "overwrites a register of the caller's that the prologue doesn't save");
  }
  if (info(code.at(point).opcode).clobbers.contains(Register::Rdx)) {
    const auto is_in_rdx = [](const Operand& operand) { return operand.reg == Register::Rdx; };
    require(
        operands[1].reg == Register::Rax && std::ranges::none_of(operands.subspan(2), is_in_rdx),
        "needs its first source in rax, and no source in rdx");
  }
}

}  // namespace

void check_constraints(const Code& code) {
  for (const machine::BlockId block : code.order()) {
    for (const Point point : code.points_of(block)) check_instruction(code, point);
  }
}

}  // namespace rootwalk::verify
