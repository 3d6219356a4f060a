// Asking the liveness step (steps/liveness.h), and passing its answer on.
//
// The answer is lists of facts in any order. The relocation step wants them as a set for each
// place, and the account wants them in terms of the function's values.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/id.h"
#include "passes/rewrite/account.h"
#include "passes/rewrite/reference_flow.h"
#include "passes/steps/liveness.h"
#include "passes/steps/relocation.h"

namespace rootwalk::passes {

class LiveReferences {
 public:
  LiveReferences(const ReferenceFlow& flow, decltype(&steps::find_liveness) find_liveness)
      : flow_(flow), find_liveness_(find_liveness) {}

  // For the flow as it was last scanned.
  void find();

  // Each root of each safepoint.
  std::span<const steps::LiveFact> across() const { return answer_.across; }
  steps::LiveSets sets();
  // Fills in the account's blocks, and starts its list of safepoints.
  void explain(RewriteAccount& account) const;

 private:
  // The references that are live at each of some places.
  class SetsByPlace {
   public:
    std::span<const std::span<const std::uint32_t>> assign(std::uint32_t places,
                                                           std::span<const steps::LiveFact> facts);

   private:
    std::vector<Groups<std::uint32_t>::Entry> entries_;
    Groups<std::uint32_t> groups_;
    std::vector<std::span<const std::uint32_t>> sets_;
  };

  const ReferenceFlow& flow_;
  decltype(&steps::find_liveness) find_liveness_;
  steps::Liveness answer_;
  SetsByPlace live_in_;
  SetsByPlace across_;
};

}  // namespace rootwalk::passes
