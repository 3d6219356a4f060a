// Which value each register holds at the point that the scan has reached, and the other way round.
#pragma once

#include <array>

#include "ir/machine.h"
#include "regalloc/flow.h"
#include "regalloc/moves.h"

namespace rootwalk::regalloc {

class RegisterFile {
 public:
  void begin(const machine::Function& function) {
    where_.assign(function.virtuals.size(), Register::None);
    occupied_ = {};
    used_ = {};
    allocatable_ = allocatable_registers(function.frame);
  }

  RegisterSet allocatable() const { return allocatable_; }
  RegisterSet occupied() const { return occupied_; }
  RegisterSet free() const { return allocatable_ - occupied_; }
  // Those that the function has written so far. It must save the callee-saved ones among them.
  RegisterSet used() const { return used_; }

  VirtualId holder(Register reg) const { return holders_[number(reg)]; }
  // None for a value that is only in its slot.
  Register where(VirtualId value) const { return where_[value]; }
  bool has(VirtualId value) const { return where_[value] != Register::None; }
  Location locate(VirtualId value) const { return {value, where_[value]}; }

  // These only keep the books. It is for the caller to move the value.
  void hold(VirtualId value, Register reg) {
    holders_[number(reg)] = value;
    where_[value] = reg;
    occupied_.add(reg);
    used_.add(reg);
  }
  void release(Register reg) {
    where_[holder(reg)] = Register::None;
    occupied_.remove(reg);
  }
  void note_used(RegisterSet written) { used_ = used_ | written; }

 private:
  std::array<VirtualId, machine::register_count> holders_;
  Table<VirtualId, Register> where_;
  RegisterSet allocatable_;
  RegisterSet occupied_;
  RegisterSet used_;
};

}  // namespace rootwalk::regalloc
