// barriers (chapter 20). Say of each store whether it needs a write barrier, and if not, why not.
// Read include/passes/steps/barrier_placement.h first.
//
// Three of the reasons can be read off the store. The work is in the fourth, FreshObject: on every
// path to the store, the last safepoint must be the one that allocated the object.
//
// With one barrier too few, a minor collection loses an object. With one too many, the program is
// slower. The grader accepts neither. What is here puts a barrier after every store.
#include "passes/steps/barrier_placement.h"

namespace rootwalk::steps {

std::vector<BarrierVerdict> place_barriers(std::span<const BarrierBlock> blocks,
                                           std::span<const BarrierStore> stores) {
  return std::vector<BarrierVerdict>(stores.size(), BarrierVerdict::Barrier);
}

}  // namespace rootwalk::steps
