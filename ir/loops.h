// The loops of a graph, and how they nest.
//
// A loop is a cycle of nodes with a *header*, the first of them that a search from the entry meets.
// A *latch* is a node with an edge back to the header, and every cycle has such an edge. A loop is
// *irreducible* if it can also be entered somewhere else.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/graph.h"
#include "ir/id.h"

namespace rootwalk::ir {

using LoopId = Id<struct LoopTag>;

struct Loop {
  Node header = 0;
  LoopId parent;
  std::uint32_t depth = 1;
  bool is_irreducible = false;
  bool is_innermost = true;
  std::uint32_t begin = 0;  // Its nodes, with its inner loops', are order()[begin .. end).
  std::uint32_t end = 0;
};

// Takes nearly linear time, however deep the nesting.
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
