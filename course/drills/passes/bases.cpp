// The drill of passes/steps/bases.h. It has no lattice, and asks of each node's state only whether
// a path through the graph proves it wrong: a second origin for a node that is said to have one
// base, an offset on the way to a supposed base, or a single origin for a supposed conflict.
#include "passes/steps/bases.h"

#include <fmt/core.h>

#include <utility>

#include "course/drills/passes/drills.h"
#include "course/drills/passes/questions.h"

namespace rootwalk::course::questions {
namespace {

using steps::BaseLevel, steps::BaseState, steps::PointerKind;

// ---- Inputs ----

struct Pointer {
  PointerKind kind = PointerKind::Source;
  bool adds_offset = false;
  std::vector<std::uint32_t> inputs;
};
using Pointers = std::vector<Pointer>;

Pointer source() { return {}; }
Pointer offset_from(std::uint32_t input) { return {PointerKind::Forward, true, {input}}; }
Pointer one_of(std::vector<std::uint32_t> inputs) {
  return {PointerKind::Forward, false, std::move(inputs)};
}
Pointer rearranged(std::vector<std::uint32_t> inputs, bool adds_offset = false) {
  return {PointerKind::Rearrange, adds_offset, std::move(inputs)};
}

std::vector<Pointers> classic_pointers() {
  return {
      {source(), offset_from(0)},
      {source(), offset_from(0), offset_from(1), one_of({2})},
      // Choices: of two objects, of two places in one, and of places in two.
      {source(), source(), one_of({0, 1}), offset_from(2)},
      {source(), offset_from(0), one_of({1, 0})},
      {source(), offset_from(0), one_of({0, 1})},
      {source(), source(), offset_from(0), one_of({2, 1}), offset_from(3)},
      // Loops: a cursor, a walk down a list, and a cursor that may move to another object.
      {source(), one_of({0, 2}), offset_from(1)},
      {source(), one_of({0, 2}), source(), offset_from(1)},
      {source(), one_of({0, 4}), offset_from(1), source(), one_of({2, 3})},
      // Vectors.
      {source(), offset_from(0), rearranged({1, 1}), offset_from(2)},
      {source(), source(), rearranged({0, 1}), offset_from(2)},
      {source(), rearranged({0}, true)},
  };
}

// Each node starts with inputs that come before it. Then the choices get more, which may make
// loops.
Pointers generate_pointers(Choices& choices) {
  Pointers nodes = {source()};
  std::vector<std::uint32_t> open;
  const auto earlier = [&] { return choices.recent(nodes.size()); };
  while (choices.wants_more(nodes.size(), choices.size() + 2)) {
    if (choices.chance(45)) {
      open.push_back(nodes.size());
      nodes.push_back(one_of({earlier()}));
    } else if (choices.chance(50)) {
      nodes.push_back(offset_from(earlier()));
    } else if (choices.chance(30)) {
      Pointer node = rearranged({});
      while (choices.wants_more(node.inputs.size(), 2)) node.inputs.push_back(earlier());
      node.adds_offset = node.inputs.empty() || (node.inputs.size() == 1 && choices.chance(50));
      nodes.push_back(node);
    } else {
      nodes.push_back(source());
    }
  }
  for (const std::uint32_t node : open) {
    std::vector<std::uint32_t>& inputs = nodes[node].inputs;
    while (choices.chance(inputs.size() == 1 ? 85 : 25) && inputs.size() < 4) {
      const std::uint32_t input = choices.below(nodes.size());
      inputs.insert(choices.chance(50) ? inputs.begin() : inputs.end(), input);
    }
  }
  return choices.chance(25) ? renumbered(nodes, &Pointer::inputs, backward_order(nodes.size()))
                            : nodes;
}

// An offset, and a base or a conflict, that must be handed down a long line of nodes.
Pointers pointer_chain(std::uint32_t length, bool has_conflict) {
  Pointers nodes = {source(), source(), offset_from(0)};
  nodes.push_back(one_of({2, has_conflict ? 1U : 0U}));
  for (std::uint32_t last = 3; last <= length; ++last) {
    nodes.push_back(has_conflict ? one_of({last, 0}) : one_of({last}));
  }
  return nodes;
}

std::string describe(const Pointer& node) {
  const std::string_view offset = node.adds_offset ? ", plus an offset" : "";
  switch (node.kind) {
    case PointerKind::Source: return "Source";
    case PointerKind::Forward:
      return fmt::format("Forward from {}{}", listed(node.inputs, "or"), offset);
    case PointerKind::Rearrange: break;
  }
  return fmt::format("Rearrange of {}{}",
                     node.inputs.empty() ? "no inputs" : listed(node.inputs, "and"), offset);
}

// ---- Judging ----

class BaseChecker {
 public:
  BaseChecker(const Pointers& nodes, const std::vector<BaseState>& states)
      : nodes_(nodes), inputs_(edges_of(nodes, &Pointer::inputs)), states_(states) {
    for (std::uint32_t node = 0; node < nodes.size(); ++node) {
      from_offset_.push_back(
          path_to(node, [&](std::uint32_t input) { return nodes[input].adds_offset; }, {}));
    }
  }

  Finding check(std::uint32_t node) const {
    const BaseState state = states_[node];
    if (nodes_[node].kind == PointerKind::Rearrange && is_derived(node)) {
      if (state.level == BaseLevel::Conflict) return std::nullopt;
      return wrong(node, "it is a Rearrange that an offset can reach, which is always a Conflict",
                   "a Rearrange moves a vector's lanes about, so no input's base can serve as its "
                   "own (see chapter 5)",
                   from_offset_[node]);
    }
    if (state.level == BaseLevel::Conflict) return check_conflict(node);
    if (state.level == BaseLevel::OneBase) return check_base(node, state.base);
    return wrong(node, "every node must end as OneBase or Conflict");
  }

 private:
  Finding check_conflict(std::uint32_t node) const {
    constexpr const char* cost = "a needless Conflict may make the compiler add instructions";
    if (!is_derived(node)) {
      return wrong(node, "no offset can reach it, so it is its own base", cost);
    }
    const auto passes_on = [&](std::uint32_t input) {
      return is_forward(input) && is_derived(input);
    };
    const auto origin_other_than = [&](std::uint32_t known) {
      return path_to(
          node, [&](std::uint32_t input) { return !passes_on(input) && input != known; },
          passes_on);
    };
    const Path path = origin_other_than(no_index);
    const std::uint32_t origin = path.front();
    if (is_derived(origin) || !origin_other_than(origin).empty()) return std::nullopt;
    return wrong(node, fmt::format("all that reaches it derives from node {}", origin), cost, path);
  }

  Finding check_base(std::uint32_t node, std::uint32_t base) const {
    if (base >= nodes_.size()) return wrong(node, "there is no such node");
    if (is_derived(base)) {
      const Path& path = from_offset_[base];
      return wrong(
          node, fmt::format("{} may be a derived pointer", base == node ? "it" : "that"),
          path.size() == 1 ? "it adds an offset" : "an offset reaches it along " + in_words(path),
          path);
    }
    const Path stray = path_to(
        node, [&](std::uint32_t input) { return input != base && !is_forward(input); },
        [&](std::uint32_t input) { return input != base; });
    if (stray.size() == 1) {
      return wrong(node, is_source(node) ? "a Source is its own base"
                                         : "a Rearrange that no offset can reach is its own base");
    }
    if (!stray.empty()) {
      return wrong(node, fmt::format("it may derive from node {} instead", stray.front()),
                   fmt::format("the path {} does not pass node {}", in_words(stray), base), stray);
    }
    if (states_[base] == BaseState{BaseLevel::OneBase, base}) return std::nullopt;
    return wrong(base, fmt::format("it is the base of node {}, and a base is its own base", node));
  }

  Fault wrong(std::uint32_t node, std::string_view why, std::string note = {},
              Path path = {}) const {
    const auto [level, base] = states_[node];
    std::string claim = level == BaseLevel::Conflict ? "is a Conflict" : "is Unknown";
    if (level == BaseLevel::OneBase) {
      claim = base == node ? "is its own base" : fmt::format("has the base {}", base);
    }
    return {fmt::format("your step says that node {} {}, but {}", node, claim, why),
            std::move(note),
            node,
            {},
            std::move(path)};
  }

  // The search goes against the arrows, and the path with them.
  Path path_to(std::uint32_t node, const NodeTest& is_start, const NodeTest& may_pass) const {
    return backward(shortest_path(inputs_, {node}, is_start, may_pass));
  }

  bool is_source(std::uint32_t node) const { return nodes_[node].kind == PointerKind::Source; }
  bool is_forward(std::uint32_t node) const { return nodes_[node].kind == PointerKind::Forward; }
  bool is_derived(std::uint32_t node) const { return !from_offset_[node].empty(); }

  const Pointers& nodes_;
  const Edges inputs_;
  const std::vector<BaseState>& states_;
  std::vector<Path> from_offset_;
};

Finding examine_bases(const Pointers& nodes, const Edges& users, const pipeline::Steps& yours) {
  std::vector<steps::PointerNode> view;
  view.reserve(nodes.size());
  for (const Pointer& node : nodes) {
    view.push_back({node.kind, node.adds_offset, node.inputs, users[view.size()]});
  }
  std::vector<BaseState> states(nodes.size());
  yours.rewriting.find_bases(view, states, nullptr);

  const BaseChecker checker(nodes, states);
  for (std::uint32_t node = 0; node < nodes.size(); ++node) {
    if (Finding fault = checker.check(node)) return fault;
  }
  return std::nullopt;
}

Question question_about(const Pointers& nodes) {
  const Edges users = turned_round(edges_of(nodes, &Pointer::inputs));
  Sketch sketch{"finding the bases of these nodes, with a null `trace`", "node", {}, users};
  for (const Pointer& node : nodes) sketch.boxes.push_back({describe(node)});
  return {std::move(sketch),
          [=](const pipeline::Steps& yours) { return examine_bases(nodes, users, yours); }};
}

}  // namespace
}  // namespace rootwalk::course::questions

void rootwalk::course::drill_bases(const Drilling& drilling) {
  using namespace questions;
  for (const Pointers& nodes : classic_pointers()) ask(drilling, question_about(nodes));
  ask_generated(drilling,
                [](Choices& choices) { return question_about(generate_pointers(choices)); });
  for (const std::uint32_t length : chain_lengths) {
    for (const bool has_conflict : {false, true}) {
      const Pointers nodes = pointer_chain(length, has_conflict);
      for (const auto& order : chain_orders(nodes.size())) {
        ask(drilling, question_about(renumbered(nodes, &Pointer::inputs, order)));
      }
    }
  }
}
