// Finds the uses of references that a safepoint has left behind, by LLVM's rules.
//
// A reference is *stale* after a safepoint, unless it is made from constants alone. Address
// arithmetic and phis only pass staleness on. Comparing a stale reference with null, or with
// another stale one, gives the answer that it would have given before the safepoint. Every other
// use is wrong.
#pragma once

#include <span>
#include <vector>

#include "ir/module.h"

namespace rootwalk::passes {

struct StaleUse {
  ir::ValueId user;
  ir::ValueId operand;
  ir::ValueId left_behind;  // What crossed the safepoint: the operand, or what that is made from.
  ir::ValueId safepoint;
};

// In layout order.
std::vector<StaleUse> find_stale_uses(const ir::Module& module, const ir::Function& function,
                                      std::span<const ir::ValueId> safepoints);

}  // namespace rootwalk::passes
