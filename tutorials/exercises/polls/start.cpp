// polls (chapter 7). List every back edge, and say whether it needs a poll. Read
// include/passes/steps/poll_placement.h first.
//
// Without its poll, a loop can keep a collection waiting for ever. With a needless one, it is
// slower on every trip. The grader accepts neither.
#include "passes/steps/poll_placement.h"

namespace rootwalk::steps {

std::vector<BackEdge> place_polls(std::span<const PollBlock> blocks) {
  std::vector<BackEdge> back_edges;
  return back_edges;
}

}  // namespace rootwalk::steps
