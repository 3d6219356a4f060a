// relocation (chapter 6). Plan the new names of each reference: a Relocate for each reference
// that is live across each safepoint, a Merge where names may meet, and for each use the name
// that it reads. Read include/passes/steps/flow.h and relocation.h first.
//
// A Merge needs a MergeInput for each edge into its block. Be generous with merges: the pass makes
// no phi for one that sees a single name.
#include "passes/steps/relocation.h"

namespace rootwalk::steps {

void plan_relocations(const Flow& flow, const LiveSets& live, Relocations& answer) {
  // A Version is {VersionKind::Original}, {VersionKind::Relocated, index into answer.relocates} or
  // {VersionKind::Merged, index into answer.merges}.
}

}  // namespace rootwalk::steps
