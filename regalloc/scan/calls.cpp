#include "regalloc/scan/calls.h"

#include <array>
#include <cstdint>
#include <span>

#include "regalloc/scan/choice.h"

namespace rootwalk::regalloc {
namespace {

using machine::callee_saved;
using machine::Instruction;
using machine::Operand;
using machine::Role;

// The registers whose values must still be somewhere when the call returns, or while it runs.
RegisterSet find_survivors(const ScanState& scan, const Instruction& call) {
  RegisterSet survivors;
  for (const Register reg : scan.registers.occupied()) {
    const VirtualId value = scan.registers.holder(reg);
    if (scan.intervals.is_live(value, scan.cursor.writing())) survivors.add(reg);
  }
  for (const Operand& operand : scan.function.operands(call)) {
    if (operand.role == Role::Preserved) survivors.add(scan.registers.where(operand.value));
  }
  return survivors;
}

// Sees that each value that is recorded in its home is there. The collector will update the home
// and not the register, so this returns the registers that the call makes stale.
RegisterSet send_home(ScanState& scan, const Instruction& call) {
  RegisterSet stale;
  for (std::uint32_t index = 0; index < call.operands.count; ++index) {
    const Operand operand = scan.operand(call, index);
    if (operand.role != Role::InSlot || !scan.registers.has(operand.value)) continue;
    scan.note_eviction(operand.value);
    if (scan.info(operand.value).is_reference) stale.add(scan.registers.where(operand.value));
  }
  return stale;
}

// Begins the parallel move, and returns the registers that carry arguments.
RegisterSet move_arguments(ScanState& scan, const Instruction& call) {
  RegisterSet arguments;
  for (const auto& [value, role, fixed] : scan.function.operands(call)) {
    if (role == Role::Result || fixed == Register::None) continue;
    scan.mover.add_parallel({value, fixed}, scan.registers.locate(value));
    arguments.add(fixed);
  }
  scan.registers.note_used(arguments);
  return arguments;
}

// Live-in deopt state is read as the call begins, so it can stay in any register that the moves
// won't write. Returns the registers of the rest, which must be kept as survivors are.
RegisterSet leave_live_in_values(ScanState& scan, const Instruction& call, RegisterSet arguments) {
  RegisterSet endangered;
  for (Operand& recorded : scan.function.operand_pool[call.operands]) {
    if (recorded.role != Role::Anywhere) continue;
    const Register reg = scan.registers.where(recorded.value);
    if ((arguments | callee_saved).contains(reg)) {
      endangered.add(reg);
    } else {
      recorded.reg = reg;
    }
  }
  return endangered;
}

// Moves as many survivors as will fit to callee-saved registers, those used soonest first, and
// evicts the rest. The moves join the arguments' parallel move.
void shelter(ScanState& scan, RegisterSet survivors, RegisterSet safe) {
  RegisterFile& registers = scan.registers;
  RegisterSet shelters = safe & registers.allocatable();
  // A path that is seldom taken shouldn't make every other path save a register.
  if (scan.function.blocks[scan.cursor.block()].is_cold) shelters = shelters & registers.used();

  RegisterSet kept = survivors & machine::registers_of(machine::Bank::General);
  while (kept.size() > shelters.size()) {
    kept.remove(choose_victim(scan, kept, scan.cursor.writing()));
  }
  for (const Register reg : survivors - kept) scan.note_eviction(registers.holder(reg));
  for (const Register reg : registers.occupied() - kept) registers.release(reg);

  std::array<Location, callee_saved.size()> moving;
  std::size_t count = 0;
  for (const Register reg : kept - shelters) {
    moving[count++] = {registers.holder(reg), reg};
    registers.release(reg);
  }
  for (const Location& from : std::span(moving).first(count)) {
    const Register reg = choose_free(scan, from.value, shelters);
    scan.mover.add_parallel({from.value, reg}, from);
    registers.hold(from.value, reg);
  }
}

// Tells the record where each value has ended up. One that has no register is in its slot.
void locate_recorded_values(ScanState& scan, const Instruction& call) {
  for (Operand& recorded : scan.function.operand_pool[call.operands]) {
    const bool may_have_register =
        recorded.role == Role::Preserved || recorded.role == Role::Anywhere;
    if (may_have_register && recorded.reg == Register::None) {
      recorded.reg = scan.registers.where(recorded.value);
    }
  }
}

}  // namespace

void allocate_call(ScanState& scan, const Instruction& call) {
  RegisterFile& registers = scan.registers;
  const RegisterSet stale = send_home(scan, call);
  const RegisterSet arguments = move_arguments(scan, call);
  const RegisterSet live_in = leave_live_in_values(scan, call, arguments);
  scan.note_stays(scan.cursor.reading());
  const RegisterSet preserved =
      call.call ? preserved_by(scan.function.calls[call.call]) : callee_saved;
  registers.note_used(callee_saved - preserved);
  shelter(scan, (find_survivors(scan, call) - stale) | live_in, preserved - arguments);
  scan.mover.finish_parallel(scan.result.code);
  locate_recorded_values(scan, call);
  scan.result.code.push(call);

  for (const Register reg : registers.occupied()) {
    if (!scan.intervals.is_live(registers.holder(reg), scan.cursor.writing())) {
      registers.release(reg);
    }
  }
  // The unwinder restores the callee-saved registers, and nothing that follows the call is run.
  const BlockId landing_pad = call.call ? scan.function.calls[call.call].landing_pad : BlockId{};
  if (landing_pad) scan.result.blocks[landing_pad].at_entry = scan.snapshot();
  scan.define_results(call);
}

}  // namespace rootwalk::regalloc
