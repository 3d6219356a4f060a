// The blocks in a line, and which stretch of the line a path between two of them can touch.
//
// Each loop's blocks are together, and only an edge that closes a loop leads backward. Suppose that
// block D dominates block B: every path from the entry to B passes D. Then the last part of such a
// path, from D onward, touches nothing before D. It gets beyond B only in a loop that B is in and D
// is not:
//
//     bb0   bb1   bb2   bb3   bb4   bb5
//            D     ^     B     |           from D to B, a path may touch bb2, bb3 and bb4
//                  +-----------+
//
// The allocator relies on ir/graph.h for its dominators and loops, so a fault there could hide from
// a checker that did the same. What comes from there is taken as a hint, and tested edge by edge.
#pragma once

#include <cstdint>
#include <vector>

#include "verify/code.h"

namespace rootwalk::verify {

using Rank = std::uint32_t;  // A block's number in the line. The entry's is 0.

// A tree of ranks in which each parent is less than its children, and which is climbed in
// logarithmic time. Besides its parent each node has a *leap*, to the ancestor 1, 3, 7 or 15...
// levels up: over its parent's leap and the next, if those two are equally long.
class RankTree {
 public:
  RankTree() = default;
  explicit RankTree(std::vector<Rank> parents);

  Rank parent(Rank node) const { return parents_[node]; }  // The root is its own.

  // Climbs from `node` for as long as the next ancestor is `allowed`. None may be allowed above one
  // that is not.
  template <class Predicate>
  Rank climb(Rank node, Predicate allowed) const {
    while (node != 0 && allowed(parents_[node])) {
      node = allowed(leaps_[node]) ? leaps_[node] : parents_[node];
    }
    return node;
  }

 private:
  std::vector<Rank> parents_;
  std::vector<Rank> leaps_;
};

// Where the stretch without a collection that leads to a block begins: at the last collection in
// the block `rank`, or else at the top of that block, where paths from different collections meet.
struct QuietSince {
  Rank rank = 0;
  bool is_collection = false;
};

class Line {
 public:
  explicit Line(const Code& code);

  Rank size() const { return static_cast<Rank>(blocks_.size()); }
  machine::BlockId operator[](Rank rank) const { return blocks_[rank]; }
  Rank rank_of(machine::BlockId block) const { return ranks_[block]; }

  // The first block, from `limit` on, that dominates `block`. At worst that is `block` itself.
  Rank first_dominator(Rank block, Rank limit) const;
  // The first block of the smallest loop that has both `block` and `later`, or else the entry.
  Rank common_loop(Rank block, Rank later) const;

  // For the top of each block, given which blocks have a collection in them.
  std::vector<QuietSince> find_quiet_stretches(const std::vector<bool>& collects) const;

 private:
  void find_dominators(const ir::Graph& graph);
  void find_loops();
  void confirm(bool holds) const;

  const Code& code_;
  std::vector<machine::BlockId> blocks_;
  Table<machine::BlockId, Rank> ranks_;
  std::vector<std::pair<Rank, Rank>> edges_;  // From, to.
  RankTree dominators_;
  RankTree loops_;               // A block's parent begins the smallest loop around it.
  std::vector<Rank> loop_ends_;  // One past the loop that a block begins; 0 if it begins none.
};

}  // namespace rootwalk::verify
