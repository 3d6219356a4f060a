#include "regalloc/allocate.h"

#include <vector>

#include "regalloc/block_layout.h"
#include "regalloc/flow.h"
#include "regalloc/frame_layout.h"
#include "regalloc/hints.h"
#include "regalloc/intervals.h"
#include "regalloc/moves.h"
#include "regalloc/prologue.h"
#include "regalloc/resolve.h"
#include "regalloc/scan/scan.h"
#include "regalloc/stores.h"

namespace rootwalk::regalloc {

// What keeps its storage from one function to the next.
struct Allocator::State {
  Intervals intervals;
  Hints hints;
  Mover mover;
  RegisterFile registers;
  Scanned scanned;
};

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
  for (const machine::Instruction& instruction : function.instruction_pool.all()) {
    if (instruction.address.kind != machine::AddressKind::Slot) continue;
    const machine::Slot& slot = function.frame.slots[machine::SlotId{instruction.address.id}];
    if (slot.kind != machine::SlotKind::Statepoint) continue;
    ++(instruction.opcode == machine::Opcode::Store ? statistics.stores : statistics.reloads);
  }
}

}  // namespace

Allocator::Allocator() : state_(std::make_unique<State>()) {}
Allocator::~Allocator() = default;

void Allocator::allocate(machine::Function& function, Account* account) {
  auto& [intervals, hints, mover, registers, scanned] = *state_;
  count_statepoint_traffic(function, mover.statistics);
  const Flow flow(function);
  intervals.compute(function, flow);
  hints.compute(function, flow, intervals);
  if (account) describe_intervals(flow, intervals, *account);

  mover.begin(function);
  scan_function({function, flow, intervals, hints, mover, registers, scanned, account});
  const std::vector<Sighting> stores = place_stores(function, flow, intervals, scanned);
  resolve(function, flow, intervals, scanned, stores, mover);
  lay_out_frame(function, flow, intervals, registers.used());
  lay_out_blocks(function, flow);
  place_prologues(function);
  function.is_allocated = true;

  if (!account) return;
  std::erase_if(account->intervals, [](const Interval& each) { return each.ranges.empty(); });
}

const Statistics& Allocator::statistics() const { return state_->mover.statistics; }

}  // namespace rootwalk::regalloc
