// Walk each block from top to bottom, keeping the current name of every reference. A use reads the
// current name, and a safepoint replaces it.
//
// What is current at the top of a block depends on the way in, and a loop's back edge hasn't been
// walked yet when its header is. So each block starts with a merge for every reference that is live
// into it, and each predecessor supplies its input on the way out. Most of these merges turn out to
// see one name only. They are harmless, and the pass makes no phi for them.
#include "passes/steps/relocation.h"

namespace rootwalk::steps {
namespace {

class Planner {
 public:
  Planner(const Flow& flow, const LiveSets& live, Relocations& answer)
      : flow_(flow), live_(live), answer_(answer), latest_(flow.references.size()) {}

  void run() {
    place_merges();
    for (block_ = 0; block_ < flow_.blocks.size(); ++block_) {
      enter_block();
      walk_block();
      leave_block();
    }
  }

 private:
  // A reference that crosses no safepoint has one name everywhere, and needs no merges.
  void place_merges() {
    std::vector<bool> moves(flow_.references.size());
    for (const std::span<const std::uint32_t> roots : live_.across) {
      for (const std::uint32_t reference : roots) moves[reference] = true;
    }
    first_merge_.reserve(flow_.blocks.size() + 1);
    for (std::uint32_t block = 0; block < flow_.blocks.size(); ++block) {
      first_merge_.push_back(answer_.merges.size());
      for (const std::uint32_t reference : live_.live_in[block]) {
        if (moves[reference]) answer_.merges.push_back({block, reference});
      }
    }
    first_merge_.push_back(answer_.merges.size());
  }

  void enter_block() {
    for (std::uint32_t merge = first_merge_[block_]; merge < first_merge_[block_ + 1]; ++merge) {
      set_current(answer_.merges[merge].reference, {VersionKind::Merged, merge});
    }
  }

  void walk_block() {
    const FlowBlock& block = flow_.blocks[block_];
    std::uint32_t safepoint = block.first_safepoint;
    for (std::uint32_t use = block.first_use; use < block.end_use; ++use) {
      while (safepoint < flow_.uses[use].point.next_safepoint) cross(safepoint++);
      answer_.uses[use] = current(flow_.uses[use].reference);
    }
    while (safepoint < block.end_safepoint) cross(safepoint++);
  }

  // The collector is handed the current name of each root, and hands back the next.
  void cross(std::uint32_t safepoint) {
    for (const std::uint32_t reference : live_.across[safepoint]) {
      const std::uint32_t relocate = answer_.relocates.size();
      answer_.relocates.push_back({safepoint, reference, current(reference)});
      set_current(reference, {VersionKind::Relocated, relocate});
    }
  }

  void leave_block() {
    for (const std::uint32_t next : flow_.blocks[block_].successors) {
      for (std::uint32_t merge = first_merge_[next]; merge < first_merge_[next + 1]; ++merge) {
        answer_.merge_inputs.push_back({merge, block_, current(answer_.merges[merge].reference)});
      }
    }
  }

  // A reference that this block has neither merged nor relocated is still the original.
  Version current(std::uint32_t reference) const {
    return latest_[reference].block == block_ ? latest_[reference].version : Version{};
  }
  void set_current(std::uint32_t reference, Version version) {
    latest_[reference] = {block_, version};
  }

  struct Latest {
    std::uint32_t block = 0;
    Version version;
  };

  const Flow& flow_;
  const LiveSets& live_;
  Relocations& answer_;
  std::vector<Latest> latest_;              // By reference.
  std::vector<std::uint32_t> first_merge_;  // By block; its merges end where the next's begin.
  std::uint32_t block_ = 0;
};

}  // namespace

void plan_relocations(const Flow& flow, const LiveSets& live, Relocations& answer) {
  Planner(flow, live, answer).run();
}

}  // namespace rootwalk::steps
