// Liveness flows backward. A use makes its reference live on the way that leads to it; if that way
// reaches the top of a block, the reference is live at the end of each predecessor, and so on until
// every path has met the definition. When the worklist runs dry, that is the fixed point.
//
// The classic method iterates over a set for each block until no set changes. In SSA form the
// references can be taken one at a time instead. Then each fact is found exactly once, and the time
// is proportional to the size of the answer however deeply the loops nest.
#include "passes/steps/liveness.h"

#include <cstddef>

namespace rootwalk::steps {
namespace {

// The reference is live at `point`, because `use` lies `round` edges ahead.
struct Demand {
  FlowPoint point;
  std::uint32_t use;
  std::uint32_t round;
};

// One kind of fact. As references are taken in turn, remembering the last one to be found live at
// each place is enough to tell a new fact from a known one.
class Facts {
 public:
  Facts(std::size_t places, std::vector<LiveFact>& list) : last_(places, UINT32_MAX), list_(list) {}

  // Returns whether this is news.
  bool add(std::uint32_t place, std::uint32_t reference, const Demand& demand) {
    if (last_[place] == reference) return false;
    last_[place] = reference;
    list_.push_back({place, reference, demand.use, demand.round});
    return true;
  }

 private:
  std::vector<std::uint32_t> last_;
  std::vector<LiveFact>& list_;
};

}  // namespace

void find_liveness(const Flow& flow, Liveness& answer) {
  Facts live_in(flow.blocks.size(), answer.live_in);
  Facts live_out(flow.blocks.size(), answer.live_out);
  Facts across(flow.safepoints.size(), answer.across);
  std::vector<Demand> worklist;

  for (std::uint32_t reference = 0; reference < flow.references.size(); ++reference) {
    const FlowPoint definition = flow.references[reference].definition;
    worklist.clear();
    for (const std::uint32_t use : flow.references[reference].uses) {
      worklist.push_back({flow.uses[use].point, use, 0});
    }

    for (std::size_t next = 0; next < worklist.size(); ++next) {
      const Demand demand = worklist[next];
      const FlowBlock& block = flow.blocks[demand.point.block];
      const bool is_defined_here = demand.point.block == definition.block;

      // Walk up the block, to the definition or to the top. The reference is live across each
      // safepoint on the way. If that is known already, so is all that lies above.
      const std::uint32_t top = is_defined_here ? definition.next_safepoint : block.first_safepoint;
      std::uint32_t safepoint = demand.point.next_safepoint;
      while (safepoint > top && across.add(safepoint - 1, reference, demand)) --safepoint;
      if (is_defined_here || !live_in.add(demand.point.block, reference, demand)) continue;

      // It came from outside the block, so every predecessor must deliver it. That includes a
      // loop's latch, which is how a use early in a loop keeps a reference alive through all of it.
      for (const std::uint32_t predecessor : block.predecessors) {
        const FlowPoint end{predecessor, flow.blocks[predecessor].end_safepoint};
        const Demand earlier{end, demand.use, demand.round + 1};
        if (live_out.add(predecessor, reference, earlier)) worklist.push_back(earlier);
      }
    }
  }
}

}  // namespace rootwalk::steps
