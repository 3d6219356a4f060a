// Two questions, each answered by pushing facts from inputs to users until nothing changes:
//
//   1. Which references may be derived? Those that an offset can reach. The rest are bases, even a
//      phi of two different objects: whichever it holds, it points at that object's start.
//   2. What is the base of each of the others? Start from Unknown and take the meet of the inputs.
//
// Starting from Unknown is what sees through loops. In `p = phi(array, p + 8)` the back edge has no
// opinion until p has one, and then agrees with it; so p's base is `array`, with no phi needed.
//
// A node moves down the lattice at most twice, so the whole search takes linear time.
#include "passes/steps/bases.h"

#include <cstddef>

namespace rootwalk::steps {
namespace {

constexpr BaseState conflict{BaseLevel::Conflict};

BaseState meet(BaseState a, BaseState b) {
  if (a.level == BaseLevel::Unknown) return b;
  if (b.level == BaseLevel::Unknown) return a;
  return a == b ? a : conflict;
}

std::vector<bool> find_derived(std::span<const PointerNode> nodes) {
  std::vector<bool> is_derived(nodes.size());
  std::vector<std::uint32_t> worklist;
  const auto mark = [&](std::uint32_t node) {
    if (!is_derived[node]) worklist.push_back(node);
    is_derived[node] = true;
  };

  for (std::uint32_t node = 0; node < nodes.size(); ++node) {
    if (nodes[node].adds_offset) mark(node);
  }
  while (!worklist.empty()) {
    const std::uint32_t node = worklist.back();
    worklist.pop_back();
    for (const std::uint32_t user : nodes[node].users) mark(user);
  }
  return is_derived;
}

}  // namespace

void find_bases(std::span<const PointerNode> nodes, std::span<BaseState> states,
                std::vector<BaseMove>* trace) {
  const std::vector<bool> is_derived = find_derived(nodes);

  // The moves made so far are also the worklist: each has yet to be told to the node's users.
  std::vector<BaseMove> moves;
  moves.reserve(nodes.size());
  const auto make = [&](const BaseMove& move) {
    states[move.node] = move.state;
    moves.push_back(move);
  };

  for (std::uint32_t node = 0; node < nodes.size(); ++node) {
    if (!is_derived[node]) {
      make({0, node, node, {BaseLevel::OneBase, node}});
    } else if (nodes[node].kind == PointerKind::Rearrange) {
      make({0, node, node, conflict});  // Its bases must be rearranged in the same way.
    }
  }

  std::size_t told = 0;
  while (told < moves.size()) {
    const BaseMove news = moves[told++];
    for (const std::uint32_t user : nodes[news.node].users) {
      if (!is_derived[user]) continue;
      const BaseState state = meet(states[user], news.state);
      if (state != states[user]) make({news.round + 1, user, news.node, state});
    }
  }

  if (trace != nullptr) *trace = moves;
}

}  // namespace rootwalk::steps
