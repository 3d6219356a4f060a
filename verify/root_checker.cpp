#include "verify/root_checker.h"

#include <algorithm>
#include <span>
#include <vector>

#include "runtime/format/statepoint.h"
#include "verify/bases.h"
#include "verify/code.h"
#include "verify/demands.h"
#include "verify/records.h"

namespace rootwalk::verify {
namespace {

using machine::Operand;
using machine::Register;
using machine::Role;

bool may_overwrite(const machine::Frame& frame, Register reg) {
  return !machine::callee_saved.contains(reg) ||
         std::ranges::find(frame.saved, reg) != frame.saved.end();
}

// The rules that each instruction must keep by itself: its operands have registers, and they are
// the ones that its row of the table and the calling convention insist on.
void check_instruction(const Code& code, Point point) {
  const auto require = [&](bool holds, const char* rule) { code.require(holds, point, rule); };
  const std::span<const Operand> operands = code.function.operands(code.at(point));
  for (const Operand& operand : operands) {
    require(operand.reg != machine::no_register || is_recorded(operand),
            "has an operand with no register");
    require(operand.role != Role::Tied || operand.reg == operands[0].reg,
            "must write its result over its first source");
    require(operand.role != Role::Result || may_overwrite(code.function.frame, operand.reg),
            "overwrites a register of the caller's that the prologue doesn't save");
  }
  using machine::Form;
  const Form form = info(code.at(point).opcode).form;
  if (form == Form::Wide || form == Form::Divide || form == Form::DivideSigned) {
    const auto is_in_rdx = [](const Operand& operand) { return operand.reg == Register::Rdx; };
    require(
        operands[1].reg == Register::Rax && std::ranges::none_of(operands.subspan(2), is_in_rdx),
        "needs its first source in rax, and no source in rdx");
  }
}

void check_constraints(const Code& code) {
  for (const machine::BlockId block : code.order()) {
    for (const Point point : code.points_of(block)) check_instruction(code, point);
  }
}

}  // namespace

void check_roots(const ir::Module& module, std::span<const machine::Function* const> functions,
                 const stack_map::Table& table) {
  const std::vector<std::span<const stack_map::Record>> records = records_by_function(table);
  std::size_t next = 0;
  for (const machine::Function* function : functions) {
    const Code code(module, *function);

    // A function that needs no record is not in the table.
    MappedFunction mapped;
    if (!code.calls_with_records().empty() && next < records.size()) {
      mapped = {table.functions[next].stack_size, records[next]};
      ++next;
    }
    const Safepoints safepoints = read_safepoints(code, table, mapped);
    const Provenance provenance(code, safepoints);
    check_constraints(code);
    check_demands(code, safepoints, provenance);
    check_bases(code, provenance);
  }
  if (next != records.size()) throw Error("the stack map describes a function that doesn't exist");
}

}  // namespace rootwalk::verify
