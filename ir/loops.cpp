// Finds loops, from the inside out.
//
// The loop headed by H is H and those of its descendants in a depth-first search that can get back
// to H without leaving its descendants. With the edges 0->1, 1->2, 2->3, 3->2 and 3->1, node 2
// heads the loop {2, 3} and node 1 the loop {1, 2, 3}.
//
// Each node is tried as a header, from the highest number down, by walking backward from it. That
// finds inner loops first. Each is then *collapsed* into its header, so the walk from 1 crosses
// {2, 3} in one step (Havlak's algorithm).
//
// An edge that jumps into the middle of many nested loops would be looked at once for each of them.
// So an edge is *held* back until the header under trial is an ancestor of both its ends, and only
// then *released* for the walks to follow (Ramalingam's improvement).
#include "ir/graph.h"

#include <algorithm>
#include <utility>

namespace rootwalk::ir {
namespace {

using Number = std::uint32_t;  // A node's number in the search.

struct LoopVertex {
  Number collapsed_into = no_index;         // A union-find forest.
  Number enclosing = no_index;              // The header of the nearest loop that it doesn't head.
  std::uint32_t first_held = no_index;      // A list of the edges held back until this header.
  std::uint32_t first_entering = no_index;  // A list of the released edges that lead here.
  std::uint32_t size = 1;                   // The nodes collapsed into it.
  bool is_header = false;
};

struct ListedEdge {
  Number from = 0;
  Number to = 0;
  std::uint32_t next = no_index;
};

class LoopFinder {
 public:
  LoopFinder(const Graph& graph, const DepthFirstSearch& search) : vertices_(search.visits.size()) {
    hold_edges(graph, search);
    for (auto header = static_cast<Number>(vertices_.size()); header-- > 0;) {
      release_edges(header);
      collapse_loop(header);
    }
  }

  const LoopVertex& operator[](Number number) const { return vertices_[number]; }

 private:
  // Lists each edge at the nearest common ancestor of its ends.
  void hold_edges(const Graph& graph, const DepthFirstSearch& search) {
    edges_.reserve(2 * vertices_.size());
    std::vector<Number>& ancestors = stack_;  // Of `from`, which rise in number.
    ancestors.reserve(vertices_.size());
    for (Number from = 0; from < vertices_.size(); ++from) {
      while (!ancestors.empty() && search.visits[ancestors.back()].end <= from) {
        ancestors.pop_back();
      }
      ancestors.push_back(from);
      for (const Node successor : graph.successors(search.visits[from].node)) {
        const Number to = search.numbers[successor];
        const auto past_common = std::ranges::upper_bound(ancestors, to);
        LoopVertex& common = vertices_[past_common[-1]];
        edges_.push_back({from, to, common.first_held});
        common.first_held = static_cast<std::uint32_t>(edges_.size() - 1);
      }
    }
  }

  // Moves each edge that was held for this header to the list of what its target has become.
  void release_edges(Number header) {
    while (vertices_[header].first_held != no_index) {
      const std::uint32_t edge = vertices_[header].first_held;
      vertices_[header].first_held = edges_[edge].next;
      LoopVertex& target = vertices_[find(edges_[edge].to)];
      edges_[edge].next = target.first_entering;
      target.first_entering = edge;
    }
  }

  // Walks backward from the header. The only released edges that enter it come from its latches.
  void collapse_loop(Number header) {
    vertices_[header].is_header = vertices_[header].first_entering != no_index;
    stack_.assign(1, header);
    while (!stack_.empty()) {
      std::uint32_t edge = std::exchange(vertices_[stack_.back()].first_entering, no_index);
      stack_.pop_back();
      for (; edge != no_index; edge = edges_[edge].next) {
        const Number member = find(edges_[edge].from);
        if (member == header) continue;
        vertices_[member].collapsed_into = vertices_[member].enclosing = header;
        vertices_[header].size += vertices_[member].size;
        stack_.push_back(member);
      }
    }
  }

  // The outermost header found so far that a vertex has been collapsed into, or else itself.
  Number find(Number number) {
    Number root = number;
    while (vertices_[root].collapsed_into != no_index) root = vertices_[root].collapsed_into;
    while (number != root) number = std::exchange(vertices_[number].collapsed_into, root);
    return root;
  }

  std::vector<LoopVertex> vertices_;
  std::vector<ListedEdge> edges_;
  std::vector<Number> stack_;
};

bool has_cycle(const Graph& graph, const DepthFirstSearch& search) {
  for (Number from = 0; from < search.visits.size(); ++from) {
    for (const Node successor : graph.successors(search.visits[from].node)) {
      const Number to = search.numbers[successor];
      if (to <= from && from < search.visits[to].end) return true;
    }
  }
  return false;
}

}  // namespace

Loops::Loops(const Graph& graph) : innermost_(graph.size()), place_(graph.size(), no_index) {
  DepthFirstSearch search(graph);
  if (!has_cycle(graph, search)) {
    order_ = std::move(search.reverse_postorder);
    for (std::uint32_t place = 0; place < order_.size(); ++place) place_[order_[place]] = place;
    return;
  }

  // In reverse postorder, each node claims the next place in its loop, whose `end` grows as they
  // do; a header claims room for the whole loop that it heads.
  const LoopFinder found(graph, search);
  order_.resize(search.visits.size());
  std::uint32_t end_outside_loops = 0;
  for (const Node node : search.reverse_postorder) {
    const LoopVertex& vertex = found[search.numbers[node]];
    const LoopId outer =
        vertex.enclosing == no_index ? LoopId{} : innermost_[search.visits[vertex.enclosing].node];
    std::uint32_t& end = outer ? loops_[outer].end : end_outside_loops;
    const std::uint32_t place = end;
    end += vertex.size;
    place_[node] = place;
    order_[place] = node;
    innermost_[node] = outer;
    if (!vertex.is_header) continue;
    if (outer) loops_[outer].is_innermost = false;
    innermost_[node] = loops_.add({.header = node,
                                   .parent = outer,
                                   .depth = depth(node) + 1,
                                   .begin = place,
                                   .end = place + 1});
  }
  mark_irreducible_loops(graph);
}

// An edge that enters a loop leads forward, so it comes from a place before the header. It is
// enough to know the earliest place with an edge to any of the loop's other nodes.
void Loops::mark_irreducible_loops(const Graph& graph) {
  Table<LoopId, std::uint32_t> earliest(loops_.size(), no_index);
  for (auto place = static_cast<std::uint32_t>(order_.size()); place-- > 0;) {
    const Node node = order_[place];
    LoopId loop = innermost_[node];
    if (!loop) continue;
    std::uint32_t source = no_index;
    for (const Node predecessor : graph.predecessors(node)) {
      source = std::min(source, place_[predecessor]);
    }
    if (loops_[loop].header == node) {
      loops_[loop].is_irreducible = earliest[loop] < place;
      source = std::min(source, earliest[loop]);
      loop = loops_[loop].parent;
    }
    if (loop) earliest[loop] = std::min(earliest[loop], source);
  }
}

}  // namespace rootwalk::ir
