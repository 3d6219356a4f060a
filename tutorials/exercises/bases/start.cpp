// bases (chapter 4). Give every node a state: OneBase with the node that is its base, or Conflict
// if the compiler must make a base for it. Read include/passes/steps/bases.h first.
//
//   - A node that no offset can reach is its own base, even if it chooses between two objects.
//   - Any other Rearrange node is a Conflict, whatever its inputs are. These nodes are operations
//     on vectors. Chapter 5 gives the reason, but you need the rule now: it is one line.
//   - The rest take the meet of their inputs' states.
//
// A Conflict is always safe, but costs instructions, so the grader wants no needless ones. `trace`
// only feeds the pictures. It may be null, and you may ignore it.
#include "passes/steps/bases.h"

namespace rootwalk::steps {

void find_bases(std::span<const PointerNode> nodes, std::span<BaseState> states,
                std::vector<BaseMove>* trace) {
  // For example, states[node] = {BaseLevel::OneBase, node};
}

}  // namespace rootwalk::steps
