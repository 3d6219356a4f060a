// Small graphs for the drills: making them, numbering them anew, and finding the path that shows an
// answer to be wrong. A graph is a list for each node: `{{1, 2}, {2}, {}}` has the edges 0 -> 1,
// 0 -> 2 and 1 -> 2.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "course/drills/passes/choices.h"
#include "ir/graph.h"

namespace rootwalk::course::questions {

using Edges = std::vector<std::vector<std::uint32_t>>;
using Path = std::vector<std::uint32_t>;  // Its nodes. Empty if there is no such path.

// The graph of a list of things, each of which names others in the given member.
template <class Node>
Edges edges_of(const std::vector<Node>& nodes, std::vector<std::uint32_t> Node::* targets) {
  Edges edges;
  edges.reserve(nodes.size());
  for (const Node& node : nodes) edges.push_back(node.*targets);
  return edges;
}

// The same things in a new order, which lists their old numbers.
template <class Node>
std::vector<Node> renumbered(const std::vector<Node>& nodes,
                             std::vector<std::uint32_t> Node::* targets,
                             std::span<const std::uint32_t> order) {
  std::vector<std::uint32_t> new_numbers(nodes.size());
  std::vector<Node> result;
  for (const std::uint32_t old : order) {
    new_numbers[old] = result.size();
    result.push_back(nodes[old]);
  }
  for (Node& node : result) {
    for (std::uint32_t& target : node.*targets) target = new_numbers[target];
  }
  return result;
}

// An order for that: the first `kept` nodes stay in place, and the rest come last to first.
std::vector<std::uint32_t> backward_order(std::uint32_t count, std::uint32_t kept = 0);

// Orders for a chain: forward, backward and zigzag. A step that sweeps over the nodes in some order
// of its own, however it turns, needs many sweeps for one of these.
std::vector<std::vector<std::uint32_t>> chain_orders(std::uint32_t count, std::uint32_t kept = 0);

Edges turned_round(const Edges& edges);
Path backward(const Path& path);
ir::Graph as_graph(const Edges& edges);

using NodeTest = std::function<bool(std::uint32_t)>;

// From any of the starts to a goal, going on only from nodes that pass `may_leave`, if it is given.
Path shortest_path(const Edges& edges, const std::vector<std::uint32_t>& starts,
                   const NodeTest& is_goal, const NodeTest& may_leave = {});

// A function's blocks. The entry, 0, reaches them all, and no edge leads back to it. Anything else
// may happen: two edges between the same blocks, a loop with two ways in, or one with no way out.
Edges generate_control_flow(Choices& choices);

}  // namespace rootwalk::course::questions
