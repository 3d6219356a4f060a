#include "ir/graph.h"

#include <algorithm>

namespace rootwalk::ir {

Graph::Graph(std::uint32_t size, std::span<const Edge> edges)
    : size_(size), successors_(size, edges) {
  std::vector<Edge> reversed(edges.begin(), edges.end());
  for (Edge& edge : reversed) std::swap(edge.first, edge.second);
  predecessors_.assign(size, reversed);
}

Graph control_flow_graph(const Function& function) {
  std::vector<Graph::Edge> edges;
  edges.reserve(2 * function.layout.size());
  for (const BlockId block : function.layout) {
    for (const BlockId successor : function.successors(block)) {
      edges.emplace_back(block.index, successor.index);
    }
  }
  return {function.blocks.size(), edges};
}

DepthFirstSearch::DepthFirstSearch(const Graph& graph) : numbers(graph.size(), no_index) {
  if (graph.size() == 0) return;
  visits.reserve(graph.size());
  reverse_postorder.reserve(graph.size());

  // The parent links are the stack. Until a visit is over, `end` counts the successors left to try.
  std::uint32_t current = no_index;
  const auto enter = [&](Node node) {
    numbers[node] = static_cast<std::uint32_t>(visits.size());
    visits.push_back({node, current, static_cast<std::uint32_t>(graph.successors(node).size())});
    current = numbers[node];
  };
  enter(0);
  while (current != no_index) {
    Visit& visit = visits[current];
    if (visit.end > 0) {
      const Node successor = graph.successors(visit.node)[--visit.end];
      if (numbers[successor] == no_index) enter(successor);
    } else {
      visit.end = static_cast<std::uint32_t>(visits.size());
      reverse_postorder.push_back(visit.node);
      current = visit.parent;
    }
  }
  std::reverse(reverse_postorder.begin(), reverse_postorder.end());
}

std::vector<Node> reverse_postorder(const Graph& graph) {
  return DepthFirstSearch(graph).reverse_postorder;
}

}  // namespace rootwalk::ir
