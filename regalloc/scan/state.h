// All that the scan reads and writes as it walks one function, and the few acts that every kind of
// instruction shares.
#pragma once

#include <cstdint>

#include "ir/machine.h"
#include "regalloc/account.h"
#include "regalloc/flow.h"
#include "regalloc/hints.h"
#include "regalloc/intervals.h"
#include "regalloc/moves.h"
#include "regalloc/scan/cursor.h"
#include "regalloc/scan/register_file.h"
#include "regalloc/scan/scanned.h"

namespace rootwalk::regalloc {

struct ScanState {
  machine::Function& function;
  const Flow& flow;
  const Intervals& intervals;
  Hints& hints;
  Mover& mover;
  RegisterFile& registers;
  Scanned& result;
  Account* account = nullptr;
  Cursor cursor{function, flow, intervals};

  const machine::Virtual& info(VirtualId value) const { return function.virtuals[value]; }
  RegisterSet bank_of(VirtualId value) const { return machine::registers_of(info(value).bank); }
  // A move adds operands to the same pool, so the reference must not be kept across one.
  machine::Operand& operand(const machine::Instruction& instruction, std::uint32_t index) {
    return function.operand_pool[instruction.operands][index];
  }

  // Appends what copies a value from wherever it is to a register.
  void copy_to(Register reg, VirtualId value) {
    mover.move(result.code, {value, reg}, registers.locate(value));
  }
  // Says that the value's slot must be good from here on. The value also keeps its register.
  void note_eviction(VirtualId value);
  // Notes that the value begins its life here, in the register that it has now, if any.
  void note_definition(VirtualId value) {
    result.definitions[value] = {value, registers.where(value), cursor.block(), result.code.size()};
  }
  // Gives an instruction that has been appended the registers that it names for its results.
  void define_results(const machine::Instruction& instruction);

  // Saves what the registers hold, in `result.held`.
  Range snapshot();
  // Tells the account, if there is one, what they hold at `point`.
  void note_stays(Point point) {
    if (account) add_stays(point);
  }
  void add_stays(Point point);
};

}  // namespace rootwalk::regalloc
