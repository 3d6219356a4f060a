// Which references are versions of one another, and whether each is a base or a derived pointer.
//
// The rewrite's account has the answers. It says nothing of a function that was not rewritten, or
// of a gc.relocate that the input had already. There the instruction that defines a reference
// settles the plain cases, and the rest are shown as references of unknown kind.
#pragma once

#include "ir/module.h"
#include "passes/rewrite/account.h"
#include "viz/text/palette.h"

namespace rootwalk::viz {

struct ReferenceKinds {
  // The value that each is a relocated, merged or recomputed version of, or else the value itself.
  // Absent for a value that is removed or unreachable.
  Table<ir::ValueId, ir::ValueId> originals;
  Table<ir::ValueId, Look> looks;  // Plain, or one of the three for references.
};

// The function is the one that the passes left.
ReferenceKinds sort_references(const ir::Module& module, const ir::Function& function,
                               const passes::RewriteAccount& rewrite);

}  // namespace rootwalk::viz
