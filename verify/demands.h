// The proof that every operand reads the value that it names, and no stale one.
//
// Each operand makes a *demand*: "just before me, this place holds this value". A demand for a
// reference may also ask that it be *current*, which is to say not stale. Demands flow backward,
// along every path, until they are met or refuted. Read this from the bottom up; beside each
// instruction is the demand just before it:
//
//     rax = call @make, defining v1    met: this is what defines v1
//     spill [rsp+8], rax               "rax holds a current v1"
//     call @rw_collect                 the same, if the record updates [rsp+8]; refuted if not
//     reload rcx, [rsp+8]              "[rsp+8] holds a current v1"
//     load rdx, [rcx], reading v1      "rcx holds a current v1"
//
// Going up past an instruction, a demand on a place that the instruction doesn't write is
// unchanged. Otherwise:
//
//     move, spill, reload   becomes a demand on the source, whatever value that claims to be
//     a definition          is met if the value is the one defined, and refuted if not
//     address arithmetic    likewise, and if it is for a current value, demands a current input
//     a call                is refuted in a register that calls destroy
//     a safepoint           if for a current value, is refuted unless the record updates the place
//     an edge               if for a block parameter, becomes a demand for the edge's argument
//     the function's start  is refuted, unless it is for an argument that the caller put there
//
// So a stale reference may be copied, offset and merged, and it is an error only to use the result.
//
// A demand doesn't visit the instructions and blocks that leave it unchanged: timeline.h takes it
// straight to the next effect that concerns it. No effect is given the same demand twice, so the
// flow comes to an end.
#pragma once

#include <vector>

#include "verify/bases.h"
#include "verify/code.h"
#include "verify/records.h"
#include "verify/timeline.h"

namespace rootwalk::verify {

void check_demands(const Code& code, const Safepoints& safepoints, const Timeline& timeline,
                   const Provenance& provenance);

// The same flow, to learn what crosses the timeline's collections. See `find_kept` in
// root_checker.h.
void list_demands(const Code& code, const Safepoints& safepoints, const Timeline& timeline,
                  const Provenance& provenance, std::vector<Failure>& kept);

}  // namespace rootwalk::verify
