// lanes (chapter 5). The program reads one lane of a vector. Follow that lane back through inserts,
// shuffles and offsets, as far as is certain. Read include/passes/steps/lanes.h first.
//
// Stopping is always safe, but then the compiler has to build a whole vector of bases. Going one
// step too far gives a pointer the wrong base. The grader accepts neither. `trace` only feeds the
// pictures. It may be null, and you may ignore it.
#include "passes/steps/lanes.h"

namespace rootwalk::steps {

Lane follow_lane(std::span<const LaneNode> nodes, Lane start, std::vector<Lane>* trace) {
  return start;
}

}  // namespace rootwalk::steps
