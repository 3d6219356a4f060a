// Searches backward from each node, and sees through a cast of a base, which ours does not.
#include "passes/steps/bases.h"

#include <algorithm>
#include <set>

namespace rootwalk::steps {

// The node and all that reaches it, going on only from the nodes that pass the test.
static std::set<std::uint32_t> search(std::span<const PointerNode> nodes, std::uint32_t node,
                                      auto may_pass) {
  std::set<std::uint32_t> found = {node};
  for (std::vector<std::uint32_t> pending = {node}; !pending.empty();) {
    const std::uint32_t next = pending.back();
    pending.pop_back();
    for (const std::uint32_t input : nodes[next].inputs) {
      if (may_pass(next) && found.insert(input).second) pending.push_back(input);
    }
  }
  return found;
}

void find_bases(std::span<const PointerNode> nodes, std::span<BaseState> states,
                std::vector<BaseMove>* /*trace*/) {
  std::vector<bool> is_derived(nodes.size());
  for (std::uint32_t node = 0; node < nodes.size(); ++node) {
    is_derived[node] = std::ranges::any_of(search(nodes, node, [](auto) { return true; }),
                                           [&](auto each) { return nodes[each].adds_offset; });
  }
  const auto passes_on = [&](std::uint32_t node) {
    return nodes[node].kind == PointerKind::Forward &&
           (is_derived[node] || nodes[node].inputs.size() == 1);
  };
  for (std::uint32_t node = 0; node < nodes.size(); ++node) {
    std::set<std::uint32_t> origins = search(nodes, node, passes_on);
    std::erase_if(origins, passes_on);
    const bool has_one = origins.size() == 1 && !is_derived[*origins.begin()];
    states[node] = {has_one ? BaseLevel::OneBase : BaseLevel::Conflict, *origins.begin()};
  }
}

}  // namespace rootwalk::steps
