#include "regalloc/allocate.h"

#include <vector>

#include "regalloc/phases.h"

namespace rootwalk::regalloc {
namespace {

// There is an interval for every virtual register, so that the scan can find it to add the stays.
void describe_intervals(const Flow& flow, const Intervals& intervals, Account& account) {
  for (const ir::Node node : flow.order()) account.order.push_back(BlockId{node});
  for (const VirtualId value : intervals.values()) {
    Interval& interval = account.intervals.emplace_back(Interval{value});
    interval.ranges.assign(intervals.ranges(value).begin(), intervals.ranges(value).end());
    for (const Use& use : intervals.uses(value)) interval.uses.push_back(use.point);
  }
}

// Selection stores to statepoint slots and loads from them itself.
void count_statepoint_traffic(machine::Function& function, Statistics& statistics) {
  for (const Instruction& instruction : function.instruction_pool.all()) {
    if (instruction.address.kind != machine::AddressKind::Slot) continue;
    const machine::Slot& slot = function.frame.slots[machine::SlotId{instruction.address.id}];
    if (slot.kind != machine::SlotKind::Statepoint) continue;
    ++(instruction.opcode == Opcode::Store ? statistics.stores : statistics.reloads);
  }
}

}  // namespace

void allocate(machine::Function& function, Statistics& statistics, Account* account) {
  count_statepoint_traffic(function, statistics);
  const Flow flow(function);
  const Intervals intervals(function, flow);
  if (account) describe_intervals(flow, intervals, *account);

  Mover mover(function, statistics);
  Scanned scanned = scan(function, flow, intervals, mover, account);
  resolve(function, flow, intervals, scanned, mover);
  lay_out_frame(function, flow, intervals, scanned.written);
  lay_out_blocks(function, flow);
  place_prologues(function);
  function.is_allocated = true;

  if (!account) return;
  std::erase_if(account->intervals, [](const Interval& each) { return each.ranges.empty(); });
}

}  // namespace rootwalk::regalloc
