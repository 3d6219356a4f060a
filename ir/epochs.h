// Whether a safepoint can come between two points of a function, in constant time.
//
// Think of the heap's arrangement as a variable that every safepoint assigns, and put it in SSA
// form. Each of its values is an *epoch*: one begins on entry, at each safepoint, and at each join
// where different epochs meet. If a definition dominates a use, then some path from the one to the
// other passes a safepoint exactly when they lie in different epochs. So there are no sets of
// valid values to carry from block to block.
//
//     %p = load ...      epoch 0
//     %q = load ...      epoch 0, so %p is still good here
//     call @collect()    begins epoch 1
//     store %q, ...      epoch 1, but %q was made in epoch 0: its object may have moved
#pragma once

#include <cstdint>
#include <span>

#include "ir/function.h"
#include "ir/graph.h"

namespace rootwalk::ir {

using Epoch = Id<struct EpochTag>;

class Epochs {
 public:
  // The graph has the edges between the function's blocks that count.
  Epochs(const Function& function, const Graph& graph, std::span<const ValueId> safepoints);

  std::uint32_t count() const { return count_; }

  // The epoch in which an instruction starts; absent if it can't be reached.
  Epoch before(ValueId instruction) const { return before_[instruction]; }
  // The epoch in which a parameter or instruction gets its value. A safepoint begins that epoch.
  Epoch after(ValueId value) const { return after_[value]; }

  // These are absent for a block that can't be reached.
  Epoch at_start(BlockId block) const;
  Epoch at_end(BlockId block) const;

 protected:
  const Function& function_;

 private:
  CopyGraph flow_of_epochs(const Graph& graph, std::span<const Node> reachable) const;

  std::uint32_t count_;
  Table<ValueId, Epoch> before_;
  Table<ValueId, Epoch> after_;
};

}  // namespace rootwalk::ir
