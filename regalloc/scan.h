// The allocator proper: one walk along the line of blocks, keeping track of what each register
// holds.
//
// A live value is in one register, or else in its slot. When registers run short, the value whose
// next use is farthest away is *evicted*, and it is reloaded, into whatever is free then, when it
// is next needed. So a live range is split wherever that helps, with no plan made beforehand. A
// block starts from the registers of a block before it; where two ways in disagree, moves on the
// edge settle it afterwards (regalloc/assemble.h).
//
// An eviction emits no store. It is only noted, and once all are known, each value is stored just
// once (regalloc/stores.h). A reference with a home needs nothing more than this: a statepoint
// evicts it, the collector updates the slot, and the next use reloads it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "ir/machine/function.h"
#include "regalloc/account.h"
#include "regalloc/hints.h"
#include "regalloc/intervals.h"
#include "regalloc/moves.h"

namespace rootwalk::regalloc {

using machine::RegisterSet;

// A moment when a value is in a register: before instruction `at` of the scanned code.
struct Sighting {
  VirtualId value;
  Register reg = Register::None;
  BlockId block;
  std::uint32_t at = 0;
};

// What the scan leaves for the later phases.
struct Scanned {
  struct Block {
    Range code;
    Range at_entry;  // In `held`. A parameter that is not listed arrives in its slot.
    Range at_exit;
  };
  Code code;
  Table<BlockId, Block> blocks;
  Pool<Location> held;
  Table<VirtualId, Sighting> definitions;  // With no register for a value that is born in its slot.
  std::vector<Sighting> evictions;         // From each of these on, the slot must be good.
  RegisterSet used;
};

class Scan {
 public:
  Scan(const Intervals& intervals, Hints& hints, Mover& mover, Scanned& result)
      : intervals_(intervals), hints_(hints), mover_(mover), result_(result) {}

  void run(machine::Function& function, const Flow& flow, Account* account);

 private:
  // scan.cpp: the registers, and ordinary instructions.
  const machine::Virtual& info(VirtualId value) const { return function_->virtuals[value]; }
  VirtualId holder(Register reg) const { return holders_[number(reg)]; }
  Location locate(VirtualId value) const { return {value, where_[value]}; }
  RegisterSet free_registers() const { return allocatable_ - occupied_; }
  void hold(VirtualId value, Register reg);
  void release(Register reg);
  void note_eviction(VirtualId value);
  void evict(Register reg);
  bool is_wanted(VirtualId value, Point point) const;
  std::uint32_t distance_to_use(VirtualId value, Point point) const;
  Register farthest_used(RegisterSet among, Point point) const;
  bool wants_callee_saved(VirtualId value, Point point) const;
  Register pick_free(VirtualId value, RegisterSet among, Register suggested = Register::None) const;
  Register take_register(VirtualId value, RegisterSet locked, Register suggested = Register::None);
  machine::Operand& operand(const machine::Instruction& instruction, std::uint32_t index) {
    return function_->operand_pool[instruction.operands][index];
  }
  void scan_block();
  void allocate(const machine::Instruction& instruction);
  RegisterSet satisfy_fixed(const machine::Instruction& instruction);
  void vacate(Register reg, RegisterSet locked);
  void prefer_dying_operand(const machine::Instruction& instruction);
  void define(const machine::Instruction& instruction);
  void record_stays(Point point);

  // scan_calls.cpp
  void allocate_call(const machine::Instruction& instruction);
  RegisterSet find_survivors(const machine::Instruction& instruction);
  void shelter(RegisterSet survivors, RegisterSet arguments);

  // scan_entries.cpp
  void enter_block();
  BlockId primary_predecessor() const;
  void thin_out_at_join();
  void thin_out_at_loop(ir::LoopId loop);
  void place_parameters(BlockId primary);
  void preload_loop(ir::LoopId loop);
  bool is_used_in(VirtualId value, LiveRange span) const;
  Range snapshot();

  const Intervals& intervals_;
  Hints& hints_;
  Mover& mover_;
  Scanned& result_;
  machine::Function* function_ = nullptr;
  const Flow* flow_ = nullptr;
  Account* account_ = nullptr;

  std::array<VirtualId, machine::register_count> holders_;
  Table<VirtualId, Register> where_;
  RegisterSet allocatable_;
  RegisterSet occupied_;

  BlockId block_;
  Point point_ = 0;            // Where the current instruction reads.
  bool has_met_call_ = false;  // There is a call in this block or one before it.
  LiveRange loop_;             // The innermost loop around the block; empty if there is none.
  bool is_tight_ = false;      // That loop has no calls and no inner loops.
};

}  // namespace rootwalk::regalloc
