// Sweeps over all the nodes, as many times as there are nodes.
#include "passes/steps/bases.h"

void rootwalk::steps::find_bases(std::span<const PointerNode> nodes, std::span<BaseState> states,
                                 std::vector<BaseMove>* /*trace*/) {
  const auto sweep = [&](auto visit) {
    for (std::size_t round = 0; round <= nodes.size(); ++round) {
      for (std::uint32_t node = 0; node < nodes.size(); ++node) visit(node);
    }
  };
  std::vector<int> derived(nodes.size());
  sweep([&](std::uint32_t node) {
    derived[node] |= nodes[node].adds_offset;
    for (const auto input : nodes[node].inputs) derived[node] |= derived[input];
  });
  sweep([&](std::uint32_t node) {
    BaseState& state = states[node];
    if (!derived[node]) {
      state = {BaseLevel::OneBase, node};
    } else if (nodes[node].kind == PointerKind::Rearrange) {
      state = {BaseLevel::Conflict};
    } else {
      for (const auto input : nodes[node].inputs) {
        if (states[input].level == BaseLevel::Unknown || states[input] == state) continue;
        state = state.level == BaseLevel::Unknown ? states[input] : BaseState{BaseLevel::Conflict};
      }
    }
  });
}
