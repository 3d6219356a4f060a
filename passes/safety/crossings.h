// Which safepoint a value may have crossed on its way to a use.
//
// Epochs (ir/epochs.h) tell whether there is one. A message must also name it, and must not
// complain of a path that is never taken.
#pragma once

#include <span>

#include "ir/epochs.h"
#include "ir/graph.h"
#include "ir/module.h"
#include "passes/basics/scan.h"

namespace rootwalk::passes {

class Crossings : public ir::Epochs {
 public:
  Crossings(const ir::Module& module, const ir::Function& function,
            std::span<const ir::ValueId> safepoints);

  // A phi reads an operand at the end of the block that it comes from. Absent if that never
  // happens.
  ir::Epoch at(Use use) const;

  // The safepoint that begins an epoch. If it begins at a join, this is one on some way into that.
  // Absent for the epoch that begins on entry.
  ir::ValueId opener(ir::Epoch epoch) const { return openers_[epoch]; }

  // A safepoint that a local operand may have crossed on its way to `use`, if there is one.
  ir::ValueId crossed(Use use) const;

 private:
  Crossings(const ir::Module& module, const ir::Function& function, const ir::Graph& graph,
            std::span<const ir::ValueId> safepoints);
  void find_openers_of_joins(const ir::Graph& graph);

  const ir::Module& module_;
  Table<ir::Epoch, ir::ValueId> openers_;
};

}  // namespace rootwalk::passes
