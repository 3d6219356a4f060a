// Hints: which register would save a move.
//
// A value that will be an argument or a result would like to be made in that register. A value that
// is passed to a block parameter, or overwritten by a two-address instruction, would like to be
// wherever that other value will be: it *follows* it.
#pragma once

#include "ir/machine/function.h"
#include "regalloc/intervals.h"

namespace rootwalk::regalloc {

class Hints {
 public:
  void compute(const machine::Function& function, const Flow& flow, const Intervals& intervals);

  VirtualId leader(VirtualId value) const {
    return hints_[value].leader ? hints_[value].leader : value;
  }
  Register wanted(VirtualId value) const {
    const Register followed = hints_[leader(value)].wanted;
    return followed != Register::None ? followed : hints_[value].wanted;
  }
  // The first of a group to get a register decides for the rest, until the leader gets its own.
  void note_choice(VirtualId value, Register reg) {
    Register& choice = hints_[leader(value)].wanted;
    if (choice == Register::None || leader(value) == value) choice = reg;
  }
  void note_parameter(VirtualId parameter, Register reg) { hints_[parameter].wanted = reg; }

 private:
  struct Hint {
    VirtualId leader;
    Register wanted = Register::None;
  };
  Table<VirtualId, Hint> hints_;
};

}  // namespace rootwalk::regalloc
