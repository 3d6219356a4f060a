// The instructions that allocation adds: moves, stores, reloads, and the making of constants.
//
// The moves before a call, or on an edge, must seem to happen at once. Each location is written by
// at most one of them, so they form chains and cycles. A chain is made from its end, where nobody
// waits to read the destination. A cycle becomes a chain once one of its values has been set aside.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/machine.h"
#include "regalloc/account.h"
#include "target/x64/instructions.h"

namespace rootwalk::regalloc {

using Code = Pool<machine::Instruction>;

// Where a value is: in a register; or else in the slot of `value`, or nowhere yet if that is a
// constant.
struct Location {
  machine::VirtualId value;
  machine::Register reg = machine::Register::None;
  machine::VirtualId borrowed;  // If set, the value is in this one's slot and not its own.

  bool is_register() const { return reg != machine::Register::None; }
  machine::VirtualId slot_owner() const { return borrowed ? borrowed : value; }
};

inline Location in_slot(machine::VirtualId value) { return {.value = value}; }

class Mover {
 public:
  void begin(machine::Function& function);

  // Appends what takes a value from one location to another, through a scratch register if
  // neither is a register.
  void move(Code& code, Location to, Location from);

  // A *parallel move* reads all its sources before it writes any destination.
  void add_parallel(Location to, Location from) {
    if (key(to) != key(from)) pending_.push_back({to, from});
  }
  void finish_parallel(Code& code);

  Statistics statistics;

 private:
  struct Move {
    Location to;
    Location from;
    bool is_done = false;
  };
  // The pending moves that still have to read a location, and the one that writes it.
  struct Traffic {
    std::uint32_t readers = 0;
    std::uint32_t writer = no_index;
  };

  // A number for each location: the registers, and then the slots.
  static std::uint32_t key(Location location) {
    return location.is_register() ? number(location.reg)
                                  : machine::register_count + location.slot_owner().index;
  }
  machine::Address address_of(machine::VirtualId value);
  Location place_aside(const Move& start);
  void finish_chain(Code& code, std::uint32_t index);

  machine::Function* function_ = nullptr;
  std::vector<Move> pending_;
  std::vector<Traffic> traffic_;  // For each location; left clear between parallel moves.
};

}  // namespace rootwalk::regalloc
