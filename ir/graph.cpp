// The depth-first search, and the dominators that are found from it. Loops are in ir/loops.cpp.
#include "ir/graph.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace rootwalk::ir {

Graph::Graph(std::uint32_t size, std::span<const Edge> edges)
    : size_(size), successors_(size, edges) {
  predecessors_.assign(size, edges, &Edge::second, &Edge::first);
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
  Node next = 0;
  do {
    if (numbers[next] == no_index) {
      numbers[next] = static_cast<std::uint32_t>(visits.size());
      visits.push_back({next, current, static_cast<std::uint32_t>(graph.successors(next).size())});
      current = numbers[next];
    }
    Visit& visit = visits[current];
    if (visit.end > 0) {
      next = graph.successors(visit.node)[--visit.end];
    } else {
      visit.end = static_cast<std::uint32_t>(visits.size());
      reverse_postorder.push_back(visit.node);
      current = visit.parent;
    }
  } while (current != no_index);
  std::reverse(reverse_postorder.begin(), reverse_postorder.end());
}

std::vector<Node> reverse_postorder(const Graph& graph) {
  return DepthFirstSearch(graph).reverse_postorder;
}

namespace {

// Dominators, by Lengauer and Tarjan's algorithm with path compression. It works on the numbers
// that the depth-first search gives the nodes. The *semidominator* of N is the lowest number from
// which a path leads to N through numbers above N alone.
//
// Say that the search went 0, 1, 2, 3, and there is also an edge from 1 to 3. The semidominator of
// 3 is 1, and so is its immediate dominator. Now add an edge from 0 to 2. The semidominator of 3 is
// still 1, but 2 lies between them and has a lower one, so there is a way round 1. In that case 3
// has the same immediate dominator as 2, which is 0. Semidominators are easy to find from the
// highest number down, and these two cases are all there are.

using Number = std::uint32_t;

struct Vertex {
  Number semidominator = 0;
  Number dominator = 0;
  Number ancestor = no_index;  // In the forest of the vertices done so far.
  Number best = 0;             // Has the lowest semidominator from here to just below `ancestor`.
  Number first_waiting = no_index;  // A list of the vertices whose semidominator this is.
  Number next_waiting = no_index;
  std::uint32_t subtree_size = 1;  // In the dominator tree.
};

// The vertex with the lowest semidominator on the way from `start` up to (not including) the root
// of its tree. Hangs that path directly on the root, to shorten the next climb.
Number evaluate(std::vector<Vertex>& vertices, Number start) {
  if (vertices[start].ancestor == no_index) return start;

  // Reversing the links on the way up leaves a way back down without a stack.
  Number below = no_index;
  Number top = start;
  while (vertices[vertices[top].ancestor].ancestor != no_index) {
    const Number above = vertices[top].ancestor;
    vertices[top].ancestor = below;
    below = top;
    top = above;
  }
  while (below != no_index) {
    Vertex& vertex = vertices[below];
    const Vertex& above = vertices[top];
    if (vertices[above.best].semidominator < vertices[vertex.best].semidominator) {
      vertex.best = above.best;
    }
    top = below;
    below = vertex.ancestor;
    vertex.ancestor = above.ancestor;
  }
  return vertices[start].best;
}

std::vector<Vertex> find_dominators(const Graph& graph, const DepthFirstSearch& search) {
  const auto count = static_cast<Number>(search.visits.size());
  std::vector<Vertex> vertices(count);
  for (Number n = 0; n < count; ++n) vertices[n].semidominator = vertices[n].best = n;

  for (Number n = count - 1; n > 0; --n) {
    Vertex& vertex = vertices[n];
    for (const Node predecessor : graph.predecessors(search.visits[n].node)) {
      if (search.numbers[predecessor] == no_index) continue;
      const Number best = evaluate(vertices, search.numbers[predecessor]);
      vertex.semidominator = std::min(vertex.semidominator, vertices[best].semidominator);
    }
    vertex.next_waiting = std::exchange(vertices[vertex.semidominator].first_waiting, n);

    // With this link the forest has the whole path down from the parent to each vertex that waits
    // on it.
    const Number parent = search.visits[n].parent;
    vertex.ancestor = parent;
    Number waiting = std::exchange(vertices[parent].first_waiting, no_index);
    for (; waiting != no_index; waiting = vertices[waiting].next_waiting) {
      const Number best = evaluate(vertices, waiting);
      vertices[waiting].dominator = vertices[best].semidominator < parent ? best : parent;
    }
  }

  // A vertex that was given `best` above has the same dominator as `best`.
  for (Vertex& vertex : vertices) {
    if (vertex.dominator != vertex.semidominator) {
      vertex.dominator = vertices[vertex.dominator].dominator;
    }
  }
  return vertices;
}

}  // namespace

Dominators::Dominators(const Graph& graph)
    : immediate_(graph.size(), no_index), enter_(graph.size(), no_index), leave_(graph.size(), 0) {
  if (graph.size() == 0) return;
  const DepthFirstSearch search(graph);
  std::vector<Vertex> vertices = find_dominators(graph, search);
  for (Number n = vertices.size() - 1; n > 0; --n) {
    vertices[vertices[n].dominator].subtree_size += vertices[n].subtree_size;
  }

  // Each node claims room for its subtree in its dominator's, whose `leave_` grows as they do.
  preorder_.resize(vertices.size());
  for (const Node node : search.reverse_postorder) {
    const Vertex& vertex = vertices[search.numbers[node]];
    enter_[node] = 0;
    if (node != 0) {
      const Node dominator = search.visits[vertex.dominator].node;
      immediate_[node] = dominator;
      enter_[node] = leave_[dominator];
      leave_[dominator] += vertex.subtree_size;
    }
    leave_[node] = enter_[node] + 1;
    preorder_[enter_[node]] = node;
  }
}

// A value is a mere copy of X exactly when all that flows into it flows through X, that is, when X
// dominates it. So its original is its highest dominator below the root.
std::vector<Node> CopyGraph::find_originals(std::uint32_t count) const {
  std::vector<Node> originals(count);
  std::iota(originals.begin(), originals.end(), Node{0});
  const Graph graph(first_value + count, edges_);
  const DepthFirstSearch search(graph);
  const std::vector<Vertex> vertices = find_dominators(graph, search);
  // The search reaches a node's dominators before the node.
  for (Number n = 1; n < vertices.size(); ++n) {
    const Node above = search.visits[vertices[n].dominator].node;
    if (above != root)
      originals[search.visits[n].node - first_value] = originals[above - first_value];
  }
  return originals;
}

}  // namespace rootwalk::ir
