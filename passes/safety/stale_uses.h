// Which references are used after a safepoint has left them behind.
//
//     %field = getelementptr i8, ptr addrspace(1) %obj, i64 8
//     call void @rw_collect()                                  ; the safepoint
//     %is_null = icmp eq ptr addrspace(1) %obj, null           ; harmless
//     %next = getelementptr i8, ptr addrspace(1) %field, i64 8 ; harmless so far
//     store i8 0, ptr addrspace(1) %next                       ; a stale use, of %field
//
// The rules are those of LLVM's safepoint verifier. A reference is *stale* after a safepoint,
// unless it is made from constants alone. Address arithmetic and phis only pass staleness on.
// Comparing a stale reference with null, or with another stale one, gives the answer that it would
// have given before the safepoint. Every other use is wrong.
//
// The caller says which instructions are the safepoints, and so decides what the question is.
#pragma once

#include <span>
#include <vector>

#include "ir/epochs.h"
#include "ir/graph.h"
#include "ir/module.h"
#include "passes/basics/queries.h"

namespace rootwalk::passes {

// Which safepoint a value may have crossed on its way to a use. Epochs (ir/epochs.h) tell whether
// there is one. This adds what a message needs: the safepoint's name, and silence about a path that
// is never taken because it lies beyond a branch on a constant.
class Crossings : public ir::Epochs {
 public:
  Crossings(const ir::Module& module, const ir::Function& function,
            std::span<const ir::ValueId> safepoints);

  // The epoch in which an operand is read; absent if it never is. A phi reads each operand at the
  // end of the block that it comes from.
  ir::Epoch at(Use use) const;

  // The safepoint that begins an epoch. For an epoch that begins at a join, it is a safepoint on
  // one of the paths into the join. Absent for the epoch that begins on entry.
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

struct StaleUse {
  ir::ValueId user;
  ir::ValueId operand;      // %next, in the example.
  ir::ValueId left_behind;  // What crossed the safepoint: %field.
  ir::ValueId safepoint;
};

// In layout order.
std::vector<StaleUse> find_stale_uses(const ir::Module& module, const ir::Function& function,
                                      std::span<const ir::ValueId> safepoints);

// The stale uses when the safepoints are the function's statepoints.
std::vector<StaleUse> find_unrelocated_uses(const ir::Module& module, const ir::Function& function);

}  // namespace rootwalk::passes
