// update-roots (chapter 13). The collector has found one frame's roots. Move their objects, and
// rewrite the slots. Read include/runtime/steps/update_roots.h first, and note what it says of
// pairs that share a slot.
//
// This runs inside the program, so print to stderr and leave stdout to it.
#include "runtime/steps/update_roots.h"

namespace rootwalk::steps {

void update_roots(std::span<const RootPair> pairs, MoveObject move) {
  // For example, const std::uint64_t new_base = move(*pairs[0].base);
}

}  // namespace rootwalk::steps
