// A directed graph over the numbers 0..size, entered at node 0.
//
// Dominators and loops are defined on this, so that they serve the IR's blocks, the machine's
// blocks, and the graph along which values flow.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "ir/function.h"
#include "ir/id.h"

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

}  // namespace rootwalk::ir
