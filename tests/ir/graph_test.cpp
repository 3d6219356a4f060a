// Dominators and loops against their definitions, on random graphs; and the batched edits.
#include "ir/graph.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "ir/edit.h"
#include "ir/input.h"
#include "ir/printer.h"
#include "tests/support/support.h"

namespace rootwalk::ir {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Graph random_graph(std::uint32_t seed) {
  std::mt19937 random(seed);
  const std::uint32_t size = 1 + random() % 14;
  std::vector<Graph::Edge> edges(random() % (3 * size));
  for (Graph::Edge& edge : edges) edge = {random() % size, random() % size};
  return {size, edges};
}

// The nodes that a path from `start` reaches through allowed nodes alone.
template <class Predicate>
std::vector<bool> reached(const Graph& graph, Node start, Predicate is_allowed) {
  std::vector<bool> is_reached(graph.size());
  for (std::vector<Node> pending{start}; !pending.empty();) {
    const Node node = pending.back();
    pending.pop_back();
    if (is_reached[node] || !is_allowed(node)) continue;
    is_reached[node] = true;
    for (const Node successor : graph.successors(node)) pending.push_back(successor);
  }
  return is_reached;
}

TEST(Dominators, AgreeWithRemovingEachNode) {
  for (std::uint32_t seed = 0; seed < 1500; ++seed) {
    const Graph graph = random_graph(seed);
    const Dominators dominators(graph);
    const std::vector<bool> reachable = reached(graph, 0, [](Node) { return true; });
    for (Node a = 0; a < graph.size(); ++a) {
      ASSERT_EQ(dominators.is_reachable(a), reachable[a]) << seed;
      if (!reachable[a]) continue;
      const std::vector<bool> without = reached(graph, 0, [&](Node node) { return node != a; });
      for (const Node b : dominators.preorder()) {
        ASSERT_EQ(dominators.dominates(a, b), !without[b]) << seed;
        if (a == b) continue;
        ASSERT_EQ(b != 0 && dominators.dominates(a, dominators.immediate(b)), !without[b]) << seed;
      }
    }
  }
}

TEST(Dominators, SeeThroughPhisThatOnlyPassOneValueAround) {
  // 0 and 1 are sources; 2 and 3 copy 0 round a cycle; 4 merges; no source reaches 5.
  CopyGraph copies;
  copies.add_source(0);
  copies.add_source(1);
  for (const auto& [from, to] : {Graph::Edge{0, 2}, {2, 3}, {3, 2}, {3, 4}, {1, 4}}) {
    copies.add_copy(from, to);
  }
  EXPECT_THAT(copies.find_originals(6), ElementsAre(0, 1, 0, 0, 4, 5));
}

void check_loop(const Graph& graph, const DepthFirstSearch& search, const Loops& loops, LoopId id) {
  const Loop& loop = loops[id];
  const std::uint32_t first = search.numbers[loop.header];
  const auto descends = [&](Node node) {
    return first <= search.numbers[node] && search.numbers[node] < search.visits[first].end;
  };
  bool has_side_entry = false;
  for (const Node node : loops.order()) {
    ASSERT_EQ(loops.contains(id, node), reached(graph, node, descends)[loop.header]);
    for (const Node successor : graph.successors(node)) {
      has_side_entry |=
          !loops.contains(id, node) && loops.contains(id, successor) && successor != loop.header;
    }
  }
  ASSERT_EQ(loop.is_irreducible, has_side_entry);
  ASSERT_EQ(loops.order()[loop.begin], loop.header);
  if (loop.parent) {
    ASSERT_TRUE(loop.parent < id && !loops[loop.parent].is_innermost);
  }
}

TEST(Loops, AgreeWithTheirDefinition) {
  int irreducible = 0;
  for (std::uint32_t seed = 0; seed < 1500; ++seed) {
    SCOPED_TRACE(seed);
    const Graph graph = random_graph(seed);
    const DepthFirstSearch search(graph);
    const Loops loops(graph);
    ASSERT_TRUE(std::ranges::is_permutation(loops.order(), search.reverse_postorder));
    for (const LoopId loop : loops.ids()) {
      ASSERT_NO_FATAL_FAILURE(check_loop(graph, search, loops, loop));
      irreducible += loops[loop].is_irreducible;
    }
    for (const Node node : loops.order()) {
      std::uint32_t depth = 0;
      for (const LoopId loop : loops.ids()) depth += loops.contains(loop, node);
      ASSERT_EQ(loops.depth(node), depth);
      for (const Node successor : graph.successors(node)) {
        if (loops.place(successor) > loops.place(node)) continue;
        const LoopId loop = loops.innermost(successor);
        ASSERT_TRUE(loop && loops[loop].header == successor && loops.contains(loop, node));
      }
    }
  }
  EXPECT_GT(irreducible, 100);
}

TEST(Loops, KeepFirstSuccessorsEarlyAndLoopsTogether) {
  const std::vector<Graph::Edge> diamond{{0, 2}, {0, 1}, {1, 3}, {2, 3}};
  EXPECT_THAT(reverse_postorder(Graph(4, diamond)), ElementsAre(0, 2, 1, 3));
  const std::vector<Graph::Edge> exit_first{{0, 1}, {1, 3}, {1, 2}, {2, 1}};
  const Loops loops(Graph(4, exit_first));
  EXPECT_THAT(std::vector(loops.order().begin(), loops.order().end()), ElementsAre(0, 1, 2, 3));
}

TEST(Loops, NestDeeperThanTheStackCould) {
  constexpr std::uint32_t depth = 100'000;
  std::vector<Graph::Edge> edges;
  edges.reserve(3 * depth);
  for (Node node = 0; node < 2 * depth; ++node) edges.emplace_back(node, node + 1);
  for (Node header = 1; header <= depth; ++header) {
    edges.emplace_back(2 * depth + 1 - header, header);
  }
  const Graph graph(2 * depth + 1, edges);
  EXPECT_EQ(Loops(graph).depth(depth), depth);
  EXPECT_EQ(Dominators(graph).immediate(2 * depth), 2 * depth - 1);
}

constexpr const char* edited = R"(
define i32 @f(i32 %n) {
entry:
  %a = add i32 %n, 1
  %b = add i32 %a, 2
  switch i32 %n, label %other [i32 1, label %join  i32 2, label %join]
other:
  br label %join
dead:
  br label %join
join:
  %r = phi i32 [%b, %entry], [%b, %entry], [1, %other], [2, %dead]
  ret i32 %r
})";

TEST(Edit, SplitsParallelEdgesAndRemovesDeadBlocks) {
  Module module = test::parse_module(edited);
  Function& function = module.functions[FunctionId{0}];
  const BlockEdge edge{entry_block, function.layout.back()};
  const BlockId middle = split_edges(function, {&edge, 1}).at(0);
  EXPECT_TRUE(remove_unreachable_blocks(function));
  EXPECT_FALSE(remove_unreachable_blocks(function));
  verify(module);
  EXPECT_EQ(function.layout[1], middle);
  EXPECT_EQ(function.operands(phis_of(function, edge.to)[0]).size(), 2);
  EXPECT_THAT(print(module), Not(HasSubstr("dead")));
}

TEST(Edit, ReplacesThroughChains) {
  Module module = test::parse_module(edited);
  Function& function = module.functions[FunctionId{0}];
  const std::vector<ValueId> entry = function.blocks[entry_block].instructions;
  Table<ValueId, ValueId> replacements(function.values.size());
  replacements[entry[1]] = entry[0];
  replacements[entry[0]] = ValueId{0};
  remove_instructions(function, std::span(entry).first(2));
  replace_uses(function, replacements);
  verify(module);
  EXPECT_THAT(print(module), HasSubstr("phi i32 [ %n, %entry ]"));
}

}  // namespace
}  // namespace rootwalk::ir
