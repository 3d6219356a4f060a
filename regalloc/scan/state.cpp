#include "regalloc/scan/state.h"

#include <vector>

namespace rootwalk::regalloc {

void ScanState::note_eviction(VirtualId value) {
  if (info(value).is_constant()) return;
  if (intervals[value].is_updated_in_register) {
    // One store can't serve for a value that the collector changes in its register.
    mover.move(result.code, in_slot(value), registers.locate(value));
  } else {
    result.evictions.push_back({value, registers.where(value), cursor.block(), result.code.size()});
  }
}

void ScanState::define_results(const machine::Instruction& instruction) {
  RegisterSet unused;
  for (const auto& [value, role, reg] : function.operands(instruction)) {
    if (role != machine::Role::Result) break;
    registers.hold(value, reg);
    hints.note_choice(value, reg);
    note_definition(value);
    if (!intervals.is_used(value)) unused.add(reg);
  }
  note_stays(cursor.writing());
  for (const Register reg : unused) registers.release(reg);
}

Range ScanState::snapshot() {
  const std::uint32_t first = result.held.size();
  for (const Register reg : registers.occupied()) result.held.push({registers.holder(reg), reg});
  return result.held.since(first);
}

void ScanState::add_stays(Point point) {
  for (const Register reg : registers.occupied()) {
    std::vector<Stay>& stays = account->intervals[registers.holder(reg).index].stays;
    const bool goes_on =
        !stays.empty() && stays.back().reg == reg && stays.back().range.end == point;
    if (!goes_on) stays.push_back({{point, point}, reg});
    stays.back().range.end = point + 1;
  }
}

}  // namespace rootwalk::regalloc
