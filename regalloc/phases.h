// What the allocator's phases share: where a value is, how to move it, and the code that the scan
// hands to the rest. allocate.h lists the phases.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "ir/machine.h"
#include "regalloc/allocate.h"
#include "regalloc/intervals.h"
#include "target/x64/frame.h"

namespace rootwalk::regalloc {

using Code = Pool<Instruction>;

// Where a value is: in `reg`, or if that is absent, in its slot. A constant that is in no register
// is nowhere, and moving it means making it.
struct Location {
  VirtualId value;
  Register reg = no_register;
  VirtualId borrowed;  // If set, the value is in this one's slot and not its own.

  bool is_register() const { return reg != no_register; }
  VirtualId slot_owner() const { return borrowed ? borrowed : value; }
};

inline Location in_slot(VirtualId value) { return {.value = value}; }

using machine::callee_saved;

// Which value each register holds at the point that allocation has reached, and the other way
// round.
class RegisterFile {
 public:
  explicit RegisterFile(const machine::Function& function)
      : where_(function.virtuals.size(), no_register),
        allocatable_(allocatable_registers(function.frame)) {}

  RegisterSet allocatable() const { return allocatable_; }
  RegisterSet occupied() const { return occupied_; }
  RegisterSet free() const { return allocatable_ - occupied_; }
  RegisterSet written() const { return written_; }  // By the function so far.

  VirtualId holder(Register reg) const { return holders_[number(reg)]; }
  // `no_register` for a value that is only in its slot.
  Register where(VirtualId value) const { return where_[value]; }
  bool has(VirtualId value) const { return where_[value] != no_register; }
  Location locate(VirtualId value) const { return {value, where_[value]}; }

  // These only keep the books. It is for the caller to move the value.
  void hold(VirtualId value, Register reg) {
    holders_[number(reg)] = value;
    where_[value] = reg;
    occupied_.add(reg);
    written_.add(reg);
  }
  void release(Register reg) {
    where_[holder(reg)] = no_register;
    occupied_.remove(reg);
  }
  void note_written(RegisterSet more) { written_ = written_ | more; }

 private:
  std::array<VirtualId, machine::register_count> holders_;
  Table<VirtualId, Register> where_;
  RegisterSet allocatable_;
  RegisterSet occupied_;
  RegisterSet written_;
};

// In allocate.cpp. Tells the account what the registers hold at each point of a block, in turn.
class StayRecorder {
 public:
  StayRecorder(const Flow& flow, const Intervals& intervals, Account& account);

  void begin_block(BlockId block) { point_ = intervals_.span_of(block).begin; }
  void note(const RegisterFile& registers);

 private:
  const Intervals& intervals_;
  Account& account_;
  Point point_ = 0;
};

// In moves.cpp.
class Mover {
 public:
  Mover(machine::Function& function, Statistics& statistics)
      : function_(function),
        statistics_(statistics),
        traffic_(machine::register_count + function.virtuals.size()) {}

  // Appends what takes a value from one location to another, through a scratch register if
  // neither is a register.
  void move(Code& code, Location to, Location from);

  // Gathers moves that must seem to happen at once, and then appends them in an order that works.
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

// A moment when a value is in a register: just before instruction `at` of the scanned code.
struct Sighting {
  VirtualId value;
  Register reg = no_register;
  BlockId block;
  std::uint32_t at = 0;
};

// Code that has its registers and reloads. It still lacks the stores for `evictions`, and the moves
// on its edges.
struct Scanned {
  struct Block {
    Range code;
    Range at_entry;  // In `held`. A parameter that is not listed arrives in its slot.
    Range at_exit;
  };

  // The values that are in registers as a block begins, and as it ends.
  std::span<const Location> at_entry(BlockId block) const { return held[blocks[block].at_entry]; }
  std::span<const Location> at_exit(BlockId block) const { return held[blocks[block].at_exit]; }

  Code code;
  Table<BlockId, Block> blocks;
  Pool<Location> held;
  Table<VirtualId, Sighting> definitions;  // With no register for a value that starts in its slot.
  std::vector<Sighting> evictions;         // From each of these on, the slot must hold the value.
  RegisterSet written;                     // The frame must save the callee-saved ones among these.
};

inline Register register_of(std::span<const Location> held, VirtualId value) {
  const auto found = std::ranges::find(held, value, &Location::value);
  return found == held.end() ? no_register : found->reg;
}

// In scan.cpp. Fills in the register of each of the function's operands.
Scanned scan(machine::Function& function, const Flow& flow, const Intervals& intervals,
             Mover& mover, StayRecorder* recorder);

// In resolve.cpp. Replaces the function's instructions with the finished code. An edge that needs
// moves and leaves a fork gets a block of its own, added after all the others.
void resolve(machine::Function& function, const Flow& flow, const Intervals& intervals,
             Scanned& scanned, Mover& mover);

inline bool is_jump(const Instruction& instruction) {
  return info(instruction.opcode).form == machine::Form::Jump;
}

// Makes that block, of the moves in `code` from `first` on, for edge number `index` of `from`.
BlockId put_block_on_edge(machine::Function& function, BlockId from, std::uint32_t index,
                          Code& code, std::uint32_t first, ir::ValueId origin);

// In quick.cpp. Does the work of both, and fills in `function.layout`. Returns what it has written.
RegisterSet allocate_quickly(machine::Function& function, Mover& mover, StayRecorder* recorder);

// In layout.cpp. `flow` is of the function as it was before blocks were added on its edges.

// From the first to the last point at which each slot may matter. Empty for a slot that belongs to
// no virtual register.
using Extents = Table<machine::SlotId, LiveRange>;
Extents find_extents(const machine::Function& function, const Flow& flow,
                     const Intervals& intervals);
// Gives each slot its offset, and says which registers the prologue saves. With no extents, no
// slots share an offset.
void lay_out_frame(machine::Function& function, const Extents& extents, RegisterSet written);
// Fills in `function.layout`.
void lay_out_blocks(machine::Function& function, const Flow& flow, const Intervals& intervals);
void put_cold_blocks_last(machine::Function& function);
// Adds Prologue instructions, and marks the blocks that are entered with no frame.
void place_prologues(machine::Function& function);
// Lets jumps go past the blocks that have turned out to need no code.
void skip_empty_blocks(machine::Function& function);

}  // namespace rootwalk::regalloc
