// Liveness: which references does the function still need?
//
// A reference is *live* at a point if some path leads from there to a use of it without passing
// its definition. The references that are live across a safepoint are that safepoint's roots.
#pragma once

#include <cstdint>
#include <vector>

#include "passes/steps/flow.h"

namespace rootwalk::steps {

// "This reference is live here."
struct LiveFact {
  std::uint32_t place = 0;  // A block or a safepoint.
  std::uint32_t reference = 0;
  // The evidence, which only explanations read: a use that lies ahead, and how many edges away.
  std::uint32_t use = 0;
  std::uint32_t round = 0;
};

// Each list may come in any order, and holds no fact twice.
struct Liveness {
  std::vector<LiveFact> live_in;   // At the start of a block, before its phis.
  std::vector<LiveFact> live_out;  // At the end of a block, for the sake of a successor.
  std::vector<LiveFact> across;    // Both before and after a safepoint.
};

// Fills in `answer`, which starts empty, with every fact that is true and no other. The evidence
// may be left at 0. A parameter or a phi is defined in its block, and so is not live into it. If a
// reference is defined and used at the same FlowPoint, the definition comes first.
void find_liveness(const Flow& flow, Liveness& answer);

}  // namespace rootwalk::steps
