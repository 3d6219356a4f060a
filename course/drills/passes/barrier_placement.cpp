// The drill of passes/steps/barrier_placement.h. Each store has one right verdict. To see whether
// its object is fresh, the drill searches backward from the store for a path on which some other
// safepoint comes last; that path is what the learner is shown.
#include "passes/steps/barrier_placement.h"

#include <fmt/core.h>

#include <utility>

#include "course/drills/passes/drills.h"
#include "course/drills/passes/questions.h"
#include "ir/prose.h"

namespace rootwalk::course::questions {
namespace {

using steps::BarrierStore, steps::BarrierVerdict, steps::Stored;

// ---- Inputs ----

// A safepoint, or else a store whose place is yet to be filled in.
struct Action {
  std::optional<std::uint32_t> safepoint;
  BarrierStore store;
};

struct StoreBlock {
  std::vector<Action> actions;
  std::vector<std::uint32_t> successors;
};
using StoreBlocks = std::vector<StoreBlock>;

Action safepoint_numbered(std::uint32_t number) { return {number}; }
Action store_to(std::optional<std::uint32_t> allocation, Stored value = Stored::Anything) {
  return {.store = {.allocation = allocation, .value = value}};
}
Action store_outside(Stored value) { return {.store = {.is_outside_heap = true, .value = value}}; }

std::vector<StoreBlocks> classic_stores() {
  const Action allocate = safepoint_numbered(0);
  const Action collect = safepoint_numbered(1);
  const Action fill = store_to(0);
  // clang-format off
  return {
    // The reasons that need no search, and which of two comes first.
    {{{store_to({}), store_outside(Stored::Anything), store_to({}, Stored::Constant),
       store_to({}, Stored::Number)}}},
    {{{allocate, store_outside(Stored::Constant), store_to(0, Stored::Number)}}},
    // A fresh object, until the next safepoint.
    {{{allocate, fill, collect, fill}}},
    {{{allocate}, {1}}, {{fill, collect}}},
    // A diamond without a safepoint, and with one on either side.
    {{{allocate}, {1, 2}}, {{}, {3}}, {{}, {3}}, {{fill}}},
    {{{allocate}, {1, 2}}, {{collect}, {3}}, {{}, {3}}, {{fill}}},
    {{{allocate}, {1, 2}}, {{}, {3}}, {{collect}, {3}}, {{fill}}},
    // A loop that fills an array, and one that collects before its second trip.
    {{{allocate}, {1}}, {{fill}, {1, 2}}, {}},
    {{{allocate}, {1}}, {{fill, collect}, {1, 2}}, {}},
  };
  // clang-format on
}

Action generate_store(Choices& choices, const std::vector<std::uint32_t>& allocations) {
  const Stored value = !choices.chance(20)  ? Stored::Anything
                       : choices.chance(50) ? Stored::Number
                                            : Stored::Constant;
  if (choices.chance(10)) return store_outside(value);
  if (allocations.empty() || choices.chance(10)) return store_to({}, value);
  return store_to(allocations[choices.recent(allocations.size())], value);
}

StoreBlocks generate_stores(Choices& choices) {
  const Edges edges = generate_control_flow(choices);
  const ir::Dominators dominators(as_graph(edges));
  StoreBlocks blocks(edges.size());
  Edges passed(edges.size());  // The safepoints on every path to the end of each block.
  std::uint32_t next_number = 0;
  for (const std::uint32_t block : dominators.preorder()) {
    blocks[block].successors = edges[block];
    if (block != 0) passed[block] = passed[dominators.immediate(block)];
    std::vector<Action>& actions = blocks[block].actions;
    for (; choices.chance(block == 0 ? 75 : 55) && actions.size() < 3; ++next_number) {
      if (choices.chance(passed[block].empty() ? 80 : 30)) {
        passed[block].push_back(next_number);
        actions.push_back(safepoint_numbered(next_number));
      } else {
        actions.push_back(generate_store(choices, passed[block]));
      }
    }
  }
  if (choices.chance(15)) blocks.emplace_back();  // One that has been removed.
  if (!choices.chance(50)) return blocks;
  return renumbered(blocks, &StoreBlock::successors, backward_order(blocks.size(), 1));
}

// A long way from the allocation to the store, with a short cut. The long way may collect.
StoreBlocks store_chain(std::uint32_t length, bool collects) {
  StoreBlocks blocks = {{{safepoint_numbered(0)}, {1, length}}};
  for (std::uint32_t block = 1; block < length; ++block) blocks.push_back({{}, {block + 1}});
  if (collects) blocks[1].actions = {safepoint_numbered(1)};
  blocks.push_back({{store_to(0)}});
  return blocks;
}

std::string describe(const BarrierStore& store, std::size_t number) {
  const std::string_view value = store.value == Stored::Constant ? "a Constant"
                                 : store.value == Stored::Number ? "a Number"
                                                                 : "Anything";
  std::string target = store.is_outside_heap ? "outside the heap" : "to an unknown object";
  if (store.allocation) target = fmt::format("to the object from safepoint {}", *store.allocation);
  return fmt::format("store {} writes {} {}", number, value, target);
}

// ---- Judging ----

std::string_view name_of(BarrierVerdict verdict) {
  switch (verdict) {
    case BarrierVerdict::OutsideHeap: return "OutsideHeap";
    case BarrierVerdict::Constant: return "Constant";
    case BarrierVerdict::Number: return "Number";
    case BarrierVerdict::FreshObject: return "FreshObject";
    case BarrierVerdict::Barrier: return "Barrier";
  }
  return "no verdict";
}

struct Ruling {
  BarrierVerdict verdict = BarrierVerdict::Barrier;
  std::string reason;
  Path path;
};

Ruling rule_on(const BarrierStore& store, std::span<const steps::BarrierBlock> blocks,
               const Edges& predecessors) {
  const auto at_sight = [](BarrierVerdict verdict, std::string_view why) {
    return Ruling{verdict, fmt::format("it {}, and the first reason that applies counts", why)};
  };
  if (store.is_outside_heap) return at_sight(BarrierVerdict::OutsideHeap, "has `is_outside_heap`");
  if (store.value == Stored::Constant) {
    return at_sight(BarrierVerdict::Constant, "writes a Constant");
  }
  if (store.value == Stored::Number) return at_sight(BarrierVerdict::Number, "writes a Number");
  if (!store.allocation) return {.reason = "an object whose allocation is unknown may be old"};

  std::optional<std::uint32_t> last = store.last_safepoint;
  Path path;
  if (!last) {
    const auto has_none = [&](std::uint32_t block) { return !blocks[block].last_safepoint; };
    const auto has_another = [&](std::uint32_t block) {
      return !has_none(block) && blocks[block].last_safepoint != store.allocation;
    };
    path = backward(shortest_path(predecessors, predecessors[store.block], has_another, has_none));
    last = path.empty() ? store.allocation : blocks[path.front()].last_safepoint;
  }
  if (last == store.allocation) {
    return {BarrierVerdict::FreshObject,
            fmt::format("on every path from the entry, the last safepoint is {}, its allocation",
                        *last)};
  }
  path.push_back(store.block);
  return {
      BarrierVerdict::Barrier,
      fmt::format("{}safepoint {} comes after the allocation, and may make the object old",
                  path.size() == 1 ? "" : fmt::format("on the path {}, ", in_words(path)), *last),
      path};
}

Finding examine_barriers(const StoreBlocks& blocks, const pipeline::Steps& yours) {
  std::vector<steps::BarrierBlock> view;
  std::vector<BarrierStore> stores;
  std::vector<std::size_t> lines;  // Of each store, in its block.
  for (std::uint32_t block = 0; block < blocks.size(); ++block) {
    view.push_back({blocks[block].successors});
    for (std::size_t line = 0; line < blocks[block].actions.size(); ++line) {
      const Action& action = blocks[block].actions[line];
      if (action.safepoint) {
        view.back().last_safepoint = action.safepoint;
        continue;
      }
      stores.push_back(action.store);
      stores.back().block = block;
      stores.back().last_safepoint = view.back().last_safepoint;
      lines.push_back(line);
    }
  }

  const std::vector<BarrierVerdict> given = yours.place_barriers(view, stores);
  if (given.size() != stores.size()) {
    return Fault{fmt::format("your step gives {} for {}", counted(given.size(), "verdict"),
                             counted(stores.size(), "store"))};
  }
  const Edges predecessors = turned_round(edges_of(blocks, &StoreBlock::successors));
  for (std::size_t number = 0; number < stores.size(); ++number) {
    const Ruling right = rule_on(stores[number], view, predecessors);
    if (given[number] == right.verdict) continue;
    return Fault{fmt::format("store {} should get {}, but your step says {}", number,
                             name_of(right.verdict), name_of(given[number])),
                 right.reason, stores[number].block, lines[number], right.path};
  }
  return std::nullopt;
}

Question question_about(const StoreBlocks& blocks) {
  Sketch sketch{"placing the barriers of this function",
                "block",
                {},
                edges_of(blocks, &StoreBlock::successors)};
  std::size_t stores = 0;
  for (const StoreBlock& block : blocks) {
    std::vector<std::string>& lines = sketch.boxes.emplace_back();
    for (const Action& action : block.actions) {
      lines.push_back(action.safepoint ? fmt::format("safepoint {}", *action.safepoint)
                                       : describe(action.store, stores++));
    }
    lines.push_back(describe_exit(block.successors));
  }
  return {std::move(sketch),
          [=](const pipeline::Steps& yours) { return examine_barriers(blocks, yours); }};
}

}  // namespace
}  // namespace rootwalk::course::questions

void rootwalk::course::drill_barriers(const Drilling& drilling) {
  using namespace questions;
  for (const StoreBlocks& blocks : classic_stores()) ask(drilling, question_about(blocks));
  ask_generated(drilling,
                [](Choices& choices) { return question_about(generate_stores(choices)); });
  for (const std::uint32_t length : chain_lengths) {
    for (const bool collects : {false, true}) {
      const StoreBlocks chain = store_chain(length, collects);
      for (const auto& order : chain_orders(chain.size(), 1)) {
        ask(drilling, question_about(renumbered(chain, &StoreBlock::successors, order)));
      }
    }
  }
}
