#include "regalloc/allocate.h"

#include "regalloc/assemble.h"
#include "regalloc/block_layout.h"
#include "regalloc/frame_layout.h"
#include "regalloc/hints.h"
#include "regalloc/intervals.h"
#include "regalloc/moves.h"
#include "regalloc/prologue.h"
#include "regalloc/scan.h"
#include "regalloc/stores.h"

namespace rootwalk::regalloc {

struct Allocator::State {
  Intervals intervals;
  Hints hints;
  Mover mover;
  Scanned scanned;
  Scan scan{intervals, hints, mover, scanned};
};

namespace {

// The scan adds the stays.
void describe_intervals(const Flow& flow, const Intervals& intervals, Account& account) {
  for (const ir::Node node : flow.order()) account.order.push_back(BlockId{node});
  for (VirtualId value{0}; value.index < intervals.size(); ++value.index) {
    const auto ranges = intervals.ranges(value);
    Interval& interval =
        account.intervals.emplace_back(Interval{value, {ranges.begin(), ranges.end()}});
    for (const Use& use : intervals.uses(value)) interval.uses.push_back(use.point);
  }
}

// Selection stores to statepoint slots and loads from them itself.
void count_statepoint_traffic(const machine::Function& function, Statistics& statistics) {
  for (const auto& instruction : function.instruction_pool[function.instruction_pool.since(0)]) {
    if (instruction.address.kind == machine::AddressKind::Slot &&
        function.frame.slots[machine::SlotId{instruction.address.id}].kind ==
            machine::SlotKind::Statepoint) {
      ++(instruction.opcode == machine::Opcode::Store ? statistics.stores : statistics.reloads);
    }
  }
}

}  // namespace

Allocator::Allocator() : state_(std::make_unique<State>()) {}
Allocator::~Allocator() = default;

void Allocator::allocate(machine::Function& function, Account* account) {
  auto& [intervals, hints, mover, scanned, scan] = *state_;
  const Flow flow(function);
  count_statepoint_traffic(function, mover.statistics);
  intervals.compute(function, flow);
  hints.compute(function, flow, intervals);
  if (account) describe_intervals(flow, intervals, *account);

  mover.begin(function);
  scan.run(function, flow, account);
  const std::vector<Sighting> stores = place_stores(function, flow, intervals, scanned);
  assemble(function, flow, intervals, scanned, stores, mover);
  lay_out_frame(function, flow, intervals, scanned.used);
  lay_out_blocks(function, flow);
  place_prologues(function);

  function.is_allocated = true;
  if (account)
    std::erase_if(account->intervals,
                  [](const Interval& interval) { return interval.ranges.empty(); });
}

const Statistics& Allocator::statistics() const { return state_->mover.statistics; }

}  // namespace rootwalk::regalloc
