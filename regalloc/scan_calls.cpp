// Calls, where arguments go to fixed registers and only the callee-saved registers survive. A
// return is a call with nothing to survive it.

#include "regalloc/scan.h"

namespace rootwalk::regalloc {

using machine::callee_saved;
using machine::Instruction;
using machine::Role;

// The registers whose values must still be somewhere when the call returns, or while it runs.
RegisterSet Scan::find_survivors(const Instruction& instruction) {
  RegisterSet survivors;
  for (const Register reg : occupied_) {
    const VirtualId value = holder(reg);
    if (!info(value).is_constant() && intervals_.is_live(value, point_ + 1)) survivors.add(reg);
  }
  for (std::uint32_t index = 0; index < instruction.operands.count; ++index) {
    const auto [value, role, fixed] = operand(instruction, index);
    const Register reg = where_[value];
    if (role == Role::Preserved) survivors.add(reg);
    if (role != Role::InSlot) continue;
    mover_.slot_of(value);
    if (reg == Register::None) continue;
    note_eviction(value);
    // The collector will update the slot and not the register, which is then stale.
    if (info(value).is_reference) survivors.remove(reg);
  }
  return survivors;
}

// Moves as many survivors as will fit to callee-saved registers, those used soonest first, and
// evicts the rest. The moves join the arguments' parallel move.
void Scan::shelter(RegisterSet survivors, RegisterSet arguments) {
  RegisterSet shelters = (callee_saved & allocatable_) - arguments;
  // A path that is seldom taken shouldn't make every other path save a register.
  if (function_->blocks[block_].is_cold) shelters = shelters & result_.used;

  RegisterSet kept = survivors & machine::registers_of(machine::Bank::General);
  while (kept.size() > shelters.size()) kept.remove(farthest_used(kept, point_ + 1));
  for (const Register reg : survivors - kept) note_eviction(holder(reg));
  for (const Register reg : occupied_ - kept) release(reg);

  std::array<Location, callee_saved.size()> moving;
  std::size_t count = 0;
  for (const Register reg : kept - shelters) {
    moving[count++] = locate(holder(reg));
    release(reg);
  }
  for (const Location& from : std::span(moving).first(count)) {
    const Register reg = pick_free(from.value, shelters);
    mover_.add_parallel({from.value, reg}, from);
    hold(from.value, reg);
  }
}

void Scan::allocate_call(const Instruction& instruction) {
  RegisterSet survivors = find_survivors(instruction);
  RegisterSet arguments;
  for (const auto& [value, role, fixed] : function_->operands(instruction)) {
    if (role == Role::Result || fixed == Register::None) continue;
    mover_.add_parallel({value, fixed}, locate(value));
    arguments.add(fixed);
  }
  result_.used = result_.used | arguments;

  // Live-in deopt state is read as the call begins, so it can stay where no argument goes.
  for (machine::Operand& recorded : function_->operand_pool[instruction.operands]) {
    if (recorded.role != Role::Anywhere) continue;
    const Register reg = where_[recorded.value];
    if (arguments.contains(reg) || callee_saved.contains(reg)) {
      survivors.add(reg);
    } else {
      recorded.reg = reg;
    }
  }

  if (account_) record_stays(point_);
  shelter(survivors, arguments);
  mover_.finish_parallel(result_.code);
  for (machine::Operand& recorded : function_->operand_pool[instruction.operands]) {
    if (recorded.role > Role::InSlot && recorded.reg == Register::None)
      recorded.reg = where_[recorded.value];
  }
  result_.code.push(instruction);

  for (const Register reg : occupied_) {
    if (!intervals_.is_live(holder(reg), point_ + 1)) release(reg);
  }
  if (instruction.call && function_->calls[instruction.call].landing_pad) {
    // The unwinder restores the callee-saved registers, and nothing that follows the call is run.
    result_.blocks[function_->calls[instruction.call].landing_pad].at_entry = snapshot();
  }
  define(instruction);
}

}  // namespace rootwalk::regalloc
