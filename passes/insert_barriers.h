// The pass `insert-barriers`: tells a generational collector of each old field that is written.
//
//     store %young, %field
//     if (%field - rw_old_space.begin < rw_old_space.size) rw_remember(%field, 8)
//
// One unsigned comparison finds whether the field is in the old space. The runtime then looks at
// what was written, so a barrier too many is only slow, while one too few loses an object. No
// safepoint may come between a store and its barrier, so this pass runs after the polls are placed.
#pragma once

#include <vector>

#include "ir/module.h"
#include "passes/steps/barrier_placement.h"

namespace rootwalk::passes {

struct BarrierDecision {
  ir::ValueId store;  // Any instruction that writes; see memory_writes.h.
  steps::BarrierVerdict verdict = steps::BarrierVerdict::Barrier;
  ir::ValueId allocation;  // The call that made the object, if that is known.
  bool is_audited = false;

  bool is_placed() const { return verdict == steps::BarrierVerdict::Barrier; }
};

// A store to a local variable that could be promoted to SSA values has no entry.
struct BarrierAccount {
  Table<ir::FunctionId, std::vector<BarrierDecision>> decisions;
  bool has_replaced_step = false;
};

// If `audits` is set or the step is not ours, a store that may reach the heap and gets no barrier
// calls `rw_audit_store` instead, which under stress stops the run if one was needed. Throws if the
// module has a collector of its own.
BarrierAccount insert_barriers(ir::Module& module, bool audits = false,
                               steps::PlaceBarriers place_barriers = steps::place_barriers);

}  // namespace rootwalk::passes
