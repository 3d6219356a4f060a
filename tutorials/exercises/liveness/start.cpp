// liveness (chapter 3). Find where each reference is live: at the start and at the end of each
// block, and across each safepoint. Read include/passes/steps/flow.h and liveness.h first.
//
// The answer must be exact. Say too little, and the program uses a stale pointer; say too much, and
// it keeps garbage alive. Any method will do. A fact's `use` and `round` only label the pictures,
// and may be left at 0.
//
// Textbooks differ at the edges. Here a parameter or a phi is defined in its block, and so is not
// live into it; and a phi's input is used inside the predecessor, which doesn't make it live out.
#include "passes/steps/liveness.h"

namespace rootwalk::steps {

void find_liveness(const Flow& flow, Liveness& answer) {
  // For example, answer.across.push_back({.place = safepoint, .reference = reference});
}

}  // namespace rootwalk::steps
