#include "course/drills/passes/graphs.h"

#include <algorithm>
#include <cstddef>
#include <numeric>

namespace rootwalk::course::questions {

std::vector<std::uint32_t> backward_order(std::uint32_t count, std::uint32_t kept) {
  std::vector<std::uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::reverse(order.begin() + kept, order.end());
  return order;
}

std::vector<std::vector<std::uint32_t>> chain_orders(std::uint32_t count, std::uint32_t kept) {
  const std::vector<std::uint32_t> forward = backward_order(count, count);
  std::vector<std::uint32_t> zigzag;  // 0, 2, 4, 5, 3, 1
  for (const std::uint32_t node : forward) zigzag.insert(zigzag.begin() + (node + 1) / 2, node);
  return {forward, backward_order(count, kept), zigzag};
}

Edges turned_round(const Edges& edges) {
  Edges turned(edges.size());
  for (std::uint32_t from = 0; from < edges.size(); ++from) {
    for (const std::uint32_t to : edges[from]) turned[to].push_back(from);
  }
  return turned;
}

Path backward(const Path& path) { return {path.rbegin(), path.rend()}; }

ir::Graph as_graph(const Edges& edges) {
  std::vector<ir::Graph::Edge> pairs;
  for (std::uint32_t from = 0; from < edges.size(); ++from) {
    for (const std::uint32_t to : edges[from]) pairs.emplace_back(from, to);
  }
  return {static_cast<std::uint32_t>(edges.size()), pairs};
}

Path shortest_path(const Edges& edges, const std::vector<std::uint32_t>& starts,
                   const NodeTest& is_goal, const NodeTest& may_leave) {
  std::vector<std::uint32_t> came_from(edges.size(), no_index);  // A start comes from itself.
  for (const std::uint32_t start : starts) came_from[start] = start;
  std::vector<std::uint32_t> queue = starts;
  for (std::size_t done = 0; done < queue.size(); ++done) {
    const std::uint32_t node = queue[done];
    if (is_goal(node)) {
      Path path = {node};
      while (came_from[path.back()] != path.back()) path.push_back(came_from[path.back()]);
      return backward(path);
    }
    if (may_leave && !may_leave(node)) continue;
    for (const std::uint32_t next : edges[node]) {
      if (came_from[next] != no_index) continue;
      came_from[next] = node;
      queue.push_back(next);
    }
  }
  return {};
}

// A tree, so that every block is reached, and then more edges.
Edges generate_control_flow(Choices& choices) {
  Edges edges(1);
  while (choices.wants_more(edges.size(), choices.size() + 1)) {
    edges[choices.recent(edges.size())].push_back(edges.size());
    edges.emplace_back();
  }
  for (std::size_t added = 0; choices.wants_more(added, edges.size() - 1); ++added) {
    std::vector<std::uint32_t>& successors = edges[choices.below(edges.size())];
    const std::uint32_t target = 1 + choices.below(edges.size() - 1);
    successors.insert(choices.chance(50) ? successors.begin() : successors.end(), target);
  }
  return edges;
}

}  // namespace rootwalk::course::questions
