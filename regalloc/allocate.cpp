#include "regalloc/allocate.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "regalloc/phases.h"

namespace rootwalk::regalloc {
namespace {

// Selection stores to statepoint slots and loads from them itself.
void count_statepoint_traffic(machine::Function& function, Statistics& statistics) {
  if (function.recorded.size() == 0) return;
  for (const Instruction& instruction : function.instruction_pool.all()) {
    if (instruction.address.kind != machine::AddressKind::Slot) continue;
    const machine::Slot& slot = function.frame.slots[machine::SlotId{instruction.address.id}];
    if (slot.kind != machine::SlotKind::Statepoint) continue;
    ++(instruction.opcode == Opcode::Store ? statistics.stores : statistics.reloads);
  }
}

bool records_registers(machine::Function& function) {
  return std::ranges::any_of(function.recorded.all(), [](const machine::Recorded& location) {
    return location.kind == machine::Recorded::Kind::Operand;
  });
}

void allocate_thoroughly(machine::Function& function, Mover& mover, Account* account) {
  const Flow flow(function);
  const Intervals intervals(function, flow);
  std::optional<StayRecorder> recorder;
  if (account) recorder.emplace(flow, intervals, *account);
  Scanned scanned = scan(function, flow, intervals, mover, recorder ? &*recorder : nullptr);
  resolve(function, flow, intervals, scanned, mover);
  lay_out_frame(function, find_extents(function, flow, intervals), scanned.written);
  lay_out_blocks(function, flow, intervals);
}

// Only the account needs intervals.
RegisterSet allocate_quickly_for(Account& account, machine::Function& function, Mover& mover) {
  const Flow flow(function);
  const Intervals intervals(function, flow);
  StayRecorder recorder(flow, intervals, account);
  return allocate_quickly(function, mover, &recorder);
}

}  // namespace

// There is an interval for every virtual register, so that `note` can find it to add the stays.
StayRecorder::StayRecorder(const Flow& flow, const Intervals& intervals, Account& account)
    : intervals_(intervals), account_(account) {
  for (const ir::Node node : flow.order()) account.order.push_back(BlockId{node});
  for (const VirtualId value : intervals.values()) {
    Interval& interval = account.intervals.emplace_back(Interval{value});
    interval.ranges.assign(intervals.ranges(value).begin(), intervals.ranges(value).end());
    for (const Use& use : intervals.uses(value)) interval.uses.push_back(use.point);
  }
}

void StayRecorder::note(const RegisterFile& registers) {
  for (const Register reg : registers.occupied()) {
    if (!intervals_.is_live(registers.holder(reg), point_)) continue;
    std::vector<Stay>& stays = account_.intervals[registers.holder(reg).index].stays;
    const bool goes_on =
        !stays.empty() && stays.back().reg == reg && stays.back().range.end == point_;
    if (!goes_on) stays.push_back({{point_, point_}, reg});
    stays.back().range.end = point_ + 1;
  }
  ++point_;
}

void allocate(machine::Function& function, Effort effort, Statistics& statistics,
              Account* account) {
  count_statepoint_traffic(function, statistics);
  Mover mover(function, statistics);
  if (effort == Effort::Thorough || records_registers(function)) {
    allocate_thoroughly(function, mover, account);
  } else {
    const RegisterSet written = account ? allocate_quickly_for(*account, function, mover)
                                        : allocate_quickly(function, mover, nullptr);
    lay_out_frame(function, {}, written);
  }
  place_prologues(function);
  if (effort == Effort::Thorough) skip_empty_blocks(function);
  function.is_allocated = true;

  if (!account) return;
  std::erase_if(account->intervals, [](const Interval& each) { return each.ranges.empty(); });
  for (Interval& interval : account->intervals) {
    std::ranges::sort(interval.stays, {}, [](const Stay& stay) { return stay.range.begin; });
  }
}

}  // namespace rootwalk::regalloc
