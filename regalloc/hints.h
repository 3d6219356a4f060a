// Hints: which register would save a move.
//
// A value that will be an argument or a result would like to be made in that register. A value that
// is passed to a block parameter, or overwritten by a two-address instruction, would like to be
// wherever that other value will be: that is its *leader*.
#pragma once

#include "ir/machine.h"
#include "regalloc/flow.h"
#include "regalloc/intervals.h"

namespace rootwalk::regalloc {

class Hints {
 public:
  void compute(const machine::Function& function, const Flow& flow, const Intervals& intervals);

  Register wanted(VirtualId value) const {
    const Register followed = hints_[leader(value)].wanted;
    return followed != Register::None ? followed : hints_[value].wanted;
  }
  // The first of a group to get a register decides for the rest, until the leader gets its own.
  void note_choice(VirtualId value, Register reg) {
    Register& choice = hints_[leader(value)].wanted;
    if (choice == Register::None || leader(value) == value) choice = reg;
  }
  // The arguments that are not made yet, on a loop's back edge, will want to be there too.
  void note_parameter(VirtualId parameter, Register reg) { hints_[parameter].wanted = reg; }

 private:
  struct Hint {
    VirtualId leader;
    Register wanted = Register::None;
  };

  VirtualId leader(VirtualId value) const {
    return hints_[value].leader ? hints_[value].leader : value;
  }
  void add_hints(const machine::Function& function, const Intervals& intervals,
                 const machine::Instruction& instruction, Point after);

  Table<VirtualId, Hint> hints_;
};

}  // namespace rootwalk::regalloc
