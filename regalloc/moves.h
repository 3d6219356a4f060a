// The instructions that allocation adds: moves, stores, reloads, and the making of constants.
//
// The moves before a call, or on an edge, must seem to happen at once: they are one *parallel
// move*. Each location is written by at most one of them, so they form chains and cycles.
//
//     rdi <- rsi, rsi <- rax    a chain: it is made from its end, rdi, which nobody waits to read
//     rdi <- rsi, rsi <- rdi    a cycle: it is a chain once rsi is set aside in a scratch register
#pragma once

#include <cstdint>
#include <vector>

#include "ir/machine.h"
#include "regalloc/account.h"
#include "regalloc/intervals.h"

namespace rootwalk::regalloc {

using Code = Pool<Instruction>;

// Where a value is: in a register; or else in the slot of `value`, or nowhere yet if that is a
// constant.
struct Location {
  VirtualId value;
  Register reg = no_register;
  VirtualId borrowed;  // If set, the value is in this one's slot and not its own.

  bool is_register() const { return reg != no_register; }
  VirtualId slot_owner() const { return borrowed ? borrowed : value; }
};

inline Location in_slot(VirtualId value) { return {.value = value}; }

class Mover {
 public:
  Mover(machine::Function& function, Statistics& statistics)
      : function_(function),
        statistics_(statistics),
        traffic_(machine::register_count + function.virtuals.size()) {}

  // Appends what takes a value from one location to another, through a scratch register if
  // neither is a register.
  void move(Code& code, Location to, Location from);

  // Gathers the moves of one parallel move, and then appends them in an order that works.
  void add_parallel(Location to, Location from) {
    if (key(to) != key(from)) pending_.push_back({to, from});
  }
  void finish_parallel(Code& code);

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
  machine::Address address_of(VirtualId value);
  Location place_aside(const Move& start);
  void finish_chain(Code& code, std::uint32_t index);

  machine::Function& function_;
  Statistics& statistics_;
  std::vector<Move> pending_;
  std::vector<Traffic> traffic_;  // For each location; left clear between parallel moves.
};

}  // namespace rootwalk::regalloc
