// The base and the derived pointer that each gc.relocate stands for.
//
// A relocate has only a token, and two places in the "gc-live" list of that token's statepoint.
#pragma once

#include <span>

#include "ir/function.h"

namespace rootwalk::passes {

// All are absent if the token is no statepoint's, as may happen in code that never runs.
struct RelocatedPair {
  ir::ValueId statepoint;
  ir::ValueId base;
  ir::ValueId derived;
};

// Costs nothing until it is asked, as most functions have no relocates.
class RelocatedPairs {
 public:
  explicit RelocatedPairs(const ir::Function& function) : function_(function) {}

  RelocatedPair of(ir::ValueId relocate) const {
    if (statepoints_.empty()) statepoints_ = statepoints_of_tokens(function_);
    const ir::ValueId token = function_.operands(relocate)[0];
    if (!token.is_local() || !statepoints_[token]) return {};
    const std::span<const ir::ValueId> live = function_.call_operands(statepoints_[token]).live;
    return {statepoints_[token], live[function_[relocate].base_index],
            live[function_[relocate].derived_index]};
  }

 private:
  const ir::Function& function_;
  mutable Table<ir::ValueId, ir::ValueId> statepoints_;
};

}  // namespace rootwalk::passes
