// Whether a safepoint can come between two points of a function, in constant time.
//
// Think of the heap's arrangement as a variable that every safepoint assigns, and put it in SSA
// form. Each of its values is an *epoch*: one begins on entry, at each safepoint, and at each join
// where different epochs meet. If a definition dominates a use, then some path from the one to the
// other passes a safepoint exactly when they lie in different epochs. So there are no sets of
// valid values to carry from block to block.
#pragma once

#include <span>

#include "ir/graph.h"
#include "ir/module.h"
#include "passes/basics/scan.h"

namespace rootwalk::passes {

using Epoch = Id<struct EpochTag>;

class Epochs {
 public:
  Epochs(const ir::Module& module, const ir::Function& function,
         std::span<const ir::ValueId> safepoints);

  // The epoch in which an instruction starts; absent if it can't be reached.
  Epoch before(ir::ValueId instruction) const { return before_[instruction]; }
  // The epoch in which a parameter or instruction gets its value.
  Epoch after(ir::ValueId value) const { return after_[value]; }
  // A phi reads an operand at the end of the block that it comes from. Absent if that never
  // happens.
  Epoch at(Use use) const;

  // The safepoint that begins an epoch. If it begins at a join, this is one on some way into that.
  // Absent for the epoch that begins on entry.
  ir::ValueId opener(Epoch epoch) const { return openers_[epoch]; }

  // A safepoint that a local operand may have crossed on its way to `use`, if there is one.
  ir::ValueId crossed(Use use) const;

 private:
  ir::Graph flow_of_epochs(const ir::Graph& graph, std::span<const ir::Node> reachable) const;
  void find_openers_of_joins(const ir::Graph& graph);
  Epoch at_start(ir::Node block) const;
  Epoch at_end(ir::Node block) const;

  const ir::Module& module_;
  const ir::Function& function_;
  Table<ir::ValueId, Epoch> before_;
  Table<ir::ValueId, Epoch> after_;
  Table<Epoch, ir::ValueId> openers_;
};

}  // namespace rootwalk::passes
