// Directed graphs, and what a compiler asks about them: a depth-first order, dominators, loops, and
// which values are mere copies of others.
//
// A graph's nodes are the numbers from 0 up to its size, and it is entered at node 0. So the same
// code serves the IR's blocks, the machine's blocks, and the graph along which values flow.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "ir/containers.h"
#include "ir/function.h"

namespace rootwalk::ir {

using Node = std::uint32_t;

class Graph {
 public:
  using Edge = std::pair<Node, Node>;  // From, to. The same edge may be given twice.

  Graph(std::uint32_t size, std::span<const Edge> edges);

  std::uint32_t size() const { return size_; }
  std::span<const Node> successors(Node node) const { return successors_[node]; }
  std::span<const Node> predecessors(Node node) const { return predecessors_[node]; }

 private:
  std::uint32_t size_;
  Groups<Node> successors_;
  Groups<Node> predecessors_;
};

// Node i is BlockId{i}. Removed blocks have no edges; unreachable ones keep theirs.
Graph control_flow_graph(const Function& function);

// A depth-first search from the entry, which tries a node's successors from last to first. The
// search *numbers* the reachable nodes as it meets them, so a node's descendants in the search tree
// have the numbers that directly follow its own.
struct DepthFirstSearch {
  struct Visit {
    Node node = 0;
    std::uint32_t parent = no_index;  // By its number.
    std::uint32_t end = 0;            // One past the number of its last descendant.
  };

  explicit DepthFirstSearch(const Graph& graph);

  std::vector<std::uint32_t> numbers;  // By node; no_index for the unreachable.
  std::vector<Visit> visits;           // By number.
  std::vector<Node> reverse_postorder;
};

// The reachable nodes, each before its successors except along edges that close a cycle. A
// node's first successor comes as early as it can.
std::vector<Node> reverse_postorder(const Graph& graph);

// Node A *dominates* node B if every path from the entry to B passes through A.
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

// Sees through copies, and through phis that only pass one value around.
//
//     %a = load ...                  a source
//     %b = phi [%a, ...], [%c, ...]  copies from %a and from %c
//     %c = freeze %b                 a copy from %b
//
// All that ever flows into %b and %c came from %a, so %a is their *original*. A source is its own
// original. So is a phi where two originals meet, and so is a value that no source reaches.
//
// The caller numbers the values as it likes, from 0 up.
class CopyGraph {
 public:
  void add_source(Node value) { edges_.emplace_back(root, first_value + value); }
  // A phi has one of these for each of its inputs.
  void add_copy(Node from, Node to) { edges_.emplace_back(first_value + from, first_value + to); }
  void reserve(std::size_t sources_and_copies) { edges_.reserve(sources_and_copies); }
  bool empty() const { return edges_.empty(); }

  // The original of each value below `count`.
  std::vector<Node> find_originals(std::uint32_t count) const;

 private:
  static constexpr Node root = 0;  // Has an edge to every source.
  static constexpr Node first_value = 1;

  std::vector<Graph::Edge> edges_;
};

using LoopId = Id<struct LoopTag>;

// A loop is a cycle of nodes with a *header*, the first of them that a search from the entry meets.
// A *latch* is a node with an edge back to the header, and every cycle has such an edge. A loop is
// *irreducible* if it can also be entered somewhere else.
struct Loop {
  Node header = 0;
  LoopId parent;
  std::uint32_t depth = 1;
  bool is_irreducible = false;
  bool is_innermost = true;
  std::uint32_t begin = 0;  // Its nodes, with its inner loops', are order()[begin .. end).
  std::uint32_t end = 0;
};

// The loops of a graph, and how they nest. Takes nearly linear time, however deep the nesting.
class Loops {
 public:
  explicit Loops(const Graph& graph);

  const Loop& operator[](LoopId loop) const { return loops_[loop]; }
  IdRange<LoopId> ids() const { return loops_.ids(); }  // Outer loops come before inner ones.
  std::uint32_t size() const { return loops_.size(); }

  LoopId innermost(Node node) const { return innermost_[node]; }  // Absent outside every loop.
  std::uint32_t depth(Node node) const {
    return innermost_[node] ? loops_[innermost_[node]].depth : 0;
  }
  bool contains(LoopId loop, Node node) const {
    return loops_[loop].begin <= place_[node] && place_[node] < loops_[loop].end;
  }

  // The reachable nodes, with each loop's nodes together and its header first. Every edge leads
  // forward, except those from a latch to its header; so a node comes after its dominators.
  std::span<const Node> order() const { return order_; }
  std::uint32_t place(Node node) const { return place_[node]; }  // In order(), or no_index.

 private:
  void mark_irreducible_loops(const Graph& graph);

  Table<LoopId, Loop> loops_;
  std::vector<LoopId> innermost_;
  std::vector<Node> order_;
  std::vector<std::uint32_t> place_;
};

}  // namespace rootwalk::ir
