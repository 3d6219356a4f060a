// Node A *dominates* node B if every path from the entry to B passes through A.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/graph.h"

namespace rootwalk::ir {

class Dominators {
 public:
  explicit Dominators(const Graph& graph);

  bool is_reachable(Node node) const { return enter_[node] != no_index; }
  // The nearest dominator other than the node itself; no_index for the entry and the unreachable.
  Node immediate(Node node) const { return immediate_[node]; }
  // In constant time. A node dominates itself; both must be reachable.
  bool dominates(Node a, Node b) const { return enter_[a] <= enter_[b] && enter_[b] < leave_[a]; }
  // The nearest node that dominates both, found by climbing from `a`.
  Node common(Node a, Node b) const {
    while (!dominates(a, b)) a = immediate_[a];
    return a;
  }
  // The reachable nodes in a preorder of the dominator tree.
  std::span<const Node> preorder() const { return preorder_; }

 private:
  std::vector<Node> immediate_;
  std::vector<Node> preorder_;
  std::vector<std::uint32_t> enter_;  // A node's subtree is preorder_[enter_ .. leave_).
  std::vector<std::uint32_t> leave_;
};

// Sees through phis that only pass one value around. `flow` has a node for each value, an edge
// from each input of a phi or copy to its result, and an edge from node 0 to every other value.
// A phi is a mere copy of X exactly when all that flows into it flows through X, that is, when X
// dominates it. The result gives each node's original: its highest dominator below node 0, or
// itself if it is unreachable.
std::vector<Node> find_originals(const Graph& flow);

}  // namespace rootwalk::ir
