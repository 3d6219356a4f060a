// Naming a value that holds each root's base, and making one where there is none.
//
// Where the base search (steps/bases.h) ends in a conflict, the base depends on the path taken. It
// is then computed by a *shadow* of the instruction: the same operation, on the operands' bases.
//
//     %p.base = phi [ %a, %left ],       [ %b, %right ]
//     %p      = phi [ %a.field, %left ], [ %b.field, %right ]
//
// A shadow is made only if something needs it, since most derived pointers never cross a safepoint.
//
// A program can also ask for a base itself, with `gc.get.pointer.base` or `gc.get.pointer.offset`.
// Those queries are answered at the end of this file.
#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

#include "ir/edit.h"
#include "ir/pointer_flow.h"
#include "ir/prose.h"
#include "passes/rewrite/phases.h"

namespace rootwalk::passes {

using namespace ir;
using steps::BaseLevel;
using steps::PointerKind;

namespace {

using States = std::vector<steps::BaseState>;  // By node.

void check_states(const Rewrite& rewrite, const PointerGraph& graph, const States& states) {
  const auto type_of = [&](std::uint32_t node) {
    return rewrite.module.type_of(rewrite.function, graph.values[node]);
  };
  for (std::uint32_t node = 0; node < states.size(); ++node) {
    const auto [level, base] = states[node];
    if (level == BaseLevel::Conflict) {
      check_answer(graph.nodes[node].kind != PointerKind::Source, "base",
                   "found a conflict in a reference that has no inputs");
    } else {
      check_answer(level == BaseLevel::OneBase, "base", "left a reference's base unknown");
      check_answer(base < states.size() && type_of(base) == type_of(node), "base",
                   "named a base that doesn't exist, or has the wrong type");
    }
  }
}

States ask_base_step(const Rewrite& rewrite, const PointerGraph& graph) {
  States states(graph.nodes.size());
  std::vector<steps::BaseMove> trace;
  rewrite.steps.find_bases(graph.nodes, states, rewrite.account != nullptr ? &trace : nullptr);
  check_states(rewrite, graph, states);

  if (rewrite.account == nullptr) return states;
  for (const auto& [round, node, cause, state] : trace) {
    check_answer(std::max({node, cause, state.base}) < states.size(), "base",
                 "traced a node that doesn't exist");
    const ValueId base = state.level == BaseLevel::OneBase ? graph.values[state.base] : ValueId{};
    rewrite.account->lattice.push_back(
        {round, graph.values[node], graph.values[cause], state.level, base});
  }
  // A node can hear only from its inputs. Moves that say otherwise would explain nothing.
  const auto is_possible = [&](const steps::BaseMove& move) {
    return move.cause == move.node ||
           std::ranges::count(graph.nodes[move.node].inputs, move.cause) != 0;
  };
  if (rewrite.account->has_replaced_step && !std::ranges::all_of(trace, is_possible)) {
    rewrite.account->lattice.clear();
  }
  return states;
}

// A node's *owner* is the node that is its base, or whose shadow is.
//
// In the lattice a conflict spreads to everything downstream: if %p is the phi at the top of this
// file, `%q = getelementptr %p, 8` is a conflict too. But %q needs no shadow of its own, because
// its base is a mere copy of %p's. So among conflicts, each one's owner is its original.
std::vector<std::uint32_t> find_owners(const PointerGraph& graph, const States& states) {
  const auto is_conflict = [&](std::uint32_t node) {
    return states[node].level == BaseLevel::Conflict;
  };
  std::vector<std::uint32_t> owners(states.size());
  for (std::uint32_t node = 0; node < states.size(); ++node) {
    owners[node] = is_conflict(node) ? node : states[node].base;
  }

  CopyGraph copies;
  for (std::uint32_t node = 0; node < states.size(); ++node) {
    if (!is_conflict(node)) continue;
    if (graph.nodes[node].kind == PointerKind::Rearrange) {
      copies.add_source(node);
      continue;
    }
    for (const std::uint32_t input : graph.nodes[node].inputs) {
      if (!is_conflict(input)) copies.add_source(owners[input]);
      copies.add_copy(owners[input], node);
    }
  }
  if (copies.empty()) return owners;

  const std::vector<Node> originals = copies.find_originals(states.size());
  for (std::uint32_t node = 0; node < states.size(); ++node) {
    if (is_conflict(node)) owners[node] = originals[node];
  }
  return owners;
}

// Offsets from one scalar have that scalar's base in every lane. Their shadow is two instructions:
// one puts the scalar in lane 0, and the other repeats that lane.
ValueId create_splat(const Rewrite& rewrite, ValueId model, std::vector<Insertion>& shadows) {
  Module& module = rewrite.module;
  Function& function = rewrite.function;
  const TypeId type = function[model].type;
  const auto add = [&](Opcode opcode, const std::array<ValueId, 3>& operands) {
    const Value value = standing_for(function[model], opcode, type, Suffix::Base);
    shadows.push_back({function.create(value, operands), model});
    return shadows.back().instruction;
  };
  const ValueId nulls = module.zero(type);
  const ValueId scalar = function.operands(model)[0];
  const TypeId mask = module.types.vector(module.types[type].count, types::i32);
  const ValueId in_lane_0 = add(Opcode::InsertElement, {nulls, scalar, module.zero(types::i32)});
  return add(Opcode::ShuffleVector, {in_lane_0, nulls, module.zero(mask)});
}

// A shadow starts with its model's operands. They become bases later, as a phi may be its own
// input.
ValueId create_shadow(const Rewrite& rewrite, const PointerGraph& graph, std::uint32_t node,
                      std::vector<Insertion>& shadows) {
  Function& function = rewrite.function;
  const ValueId model = graph.values[node];
  check_answer(model.is_local() && (graph.nodes[node].kind == PointerKind::Rearrange ||
                                    graph.nodes[node].inputs.size() > 1),
               "base", "found a conflict in a reference that has one input");
  const Opcode opcode = function[model].opcode;
  if (opcode == Opcode::GetElementPtr) return create_splat(rewrite, model, shadows);

  Value shadow = standing_for(function[model], opcode, function[model].type, Suffix::Base);
  shadow.call = function[model].call;
  // The shadow of a relocate is the relocate of its base.
  shadow.base_index = shadow.derived_index = function[model].base_index;
  const std::vector operands(function.operands(model).begin(), function.operands(model).end());
  const std::vector sources(function.targets(model).begin(), function.targets(model).end());
  const ValueId created = function.create(shadow, operands, sources);
  if (opcode == Opcode::ExtractElement) function.operands(created)[1] = graph.lanes_read[node];
  shadows.push_back({created, model});
  return created;
}

// Returns the base of each node, and makes the shadows that the `wanted` nodes need.
std::vector<ValueId> make_bases(const Rewrite& rewrite, const PointerGraph& graph,
                                const States& states, std::span<const std::uint32_t> owners,
                                std::span<const std::uint32_t> wanted) {
  Function& function = rewrite.function;
  std::vector<ValueId> by_owner(states.size());
  for (const steps::BaseState& state : states) {
    if (state.level == BaseLevel::OneBase) by_owner[state.base] = graph.values[state.base];
  }

  std::vector<Insertion> shadows;
  std::vector<std::uint32_t> unconnected;  // Owners whose shadows still have the old operands.
  const auto base_of = [&](std::uint32_t node) {
    const std::uint32_t owner = owners[node];
    if (!by_owner[owner]) {
      by_owner[owner] = create_shadow(rewrite, graph, owner, shadows);
      unconnected.push_back(owner);
    }
    return by_owner[owner];
  };
  for (const std::uint32_t node : wanted) base_of(node);

  // A shadow needs the bases of its inputs, and those may be more shadows.
  while (!unconnected.empty()) {
    const std::uint32_t node = unconnected.back();
    unconnected.pop_back();
    ValueId shadow = by_owner[node];
    std::size_t operand = pointer_flow(rewrite.module, function, graph.values[node]).first;
    if (function[graph.values[node]].opcode == Opcode::GetElementPtr) {
      shadow = function.operands(shadow)[0];  // The scalar goes into the splat's insertelement.
      operand = 1;
    }
    for (const std::uint32_t input : graph.nodes[node].inputs) {
      const ValueId base = base_of(input);  // This may move the operands.
      function.operands(shadow)[operand++] = base;
    }
  }
  insert_instructions(function, shadows);
  if (rewrite.account != nullptr) {
    for (const Insertion& shadow : shadows) {
      rewrite.account->added_bases.push_back(shadow.instruction);
    }
  }

  std::vector<ValueId> bases(states.size());
  for (std::uint32_t node = 0; node < bases.size(); ++node) bases[node] = by_owner[owners[node]];
  return bases;
}

// For each node, whether it adds an offset or is made from one that does.
std::vector<bool> reached_by_offsets(const PointerGraph& graph) {
  std::vector<bool> is_reached(graph.nodes.size());
  std::vector<std::uint32_t> worklist;
  for (std::uint32_t node = 0; node < graph.nodes.size(); ++node) {
    if (graph.nodes[node].adds_offset) worklist.push_back(node);
  }
  while (!worklist.empty()) {
    const std::uint32_t node = worklist.back();
    worklist.pop_back();
    if (is_reached[node]) continue;
    is_reached[node] = true;
    worklist.insert(worklist.end(), graph.nodes[node].users.begin(), graph.nodes[node].users.end());
  }
  return is_reached;
}

void explain_bases(const Rewrite& rewrite, const PointerGraph& graph,
                   std::span<const std::uint32_t> owners, std::span<const ValueId> bases) {
  rewrite.account->with_bases = rewrite.function;
  const std::vector<bool> has_offset = reached_by_offsets(graph);
  for (std::uint32_t node = 0; node < bases.size(); ++node) {
    const ValueId reference = graph.values[node];
    if (reference.is_constant()) continue;
    BaseReason reason = BaseReason::Derived;
    if (!bases[node]) {
      reason = BaseReason::ConflictUnused;
    } else if (bases[node] == reference && has_offset[node]) {
      reason = BaseReason::TakenForBase;
    } else if (bases[node] == reference) {
      const bool is_source = graph.nodes[node].kind == PointerKind::Source;
      reason = is_source ? BaseReason::Source : BaseReason::MadeOfBases;
    } else if (owners[node] == node) {
      reason = BaseReason::Added;
    }
    rewrite.account->bases.push_back({reference, bases[node], reason});
  }
}

ValueId queried_pointer(const Function& function, ValueId query) {
  return function.call_operands(query).arguments[0];
}

// The nodes whose bases are needed: the roots, and the pointers that the program asks about.
std::vector<std::uint32_t> find_wanted(const Rewrite& rewrite, const LiveReferences& live,
                                       std::span<const ValueId> queries) {
  const Function& function = rewrite.function;
  std::vector<std::uint32_t> wanted;
  wanted.reserve(live.facts.across.size() + queries.size());
  for (const steps::LiveFact& root : live.facts.across) wanted.push_back(root.reference);
  for (const ValueId query : queries) {
    const ValueId pointer = queried_pointer(function, query);
    if (!rewrite.module.types[rewrite.module.type_of(function, pointer)].is_relocatable()) {
      throw Error(function[query].position, "only a reference has a base and an offset");
    }
    if (pointer.is_local()) wanted.push_back(live.flow.reference_numbers[pointer]);
  }
  return wanted;
}

// `ptrtoint pointer - ptrtoint base`.
ValueId create_distance(Function& function, const BaseQuery& query,
                        std::vector<Insertion>& insertions) {
  const auto add = [&](Opcode opcode, Suffix suffix, std::initializer_list<ValueId> operands) {
    const Value& call = function[query.call];
    const Value value = standing_for(call, opcode, call.type, suffix);
    insertions.push_back({function.create(value, operands), query.call});
    return insertions.back().instruction;
  };
  const ValueId pointer = queried_pointer(function, query.call);
  const ValueId address = add(Opcode::PtrToInt, Suffix::Recomputed, {pointer});
  const ValueId start = add(Opcode::PtrToInt, Suffix::Base, {query.base});
  return add(Opcode::Sub, Suffix::None, {address, start});
}

}  // namespace

Bases find_or_make_bases(const Rewrite& rewrite, const LiveReferences& live,
                         const PointerGraph& graph, std::span<const ValueId> queries) {
  const States states = ask_base_step(rewrite, graph);
  const std::vector<std::uint32_t> owners = find_owners(graph, states);
  Bases bases{make_bases(rewrite, graph, states, owners, find_wanted(rewrite, live, queries))};
  if (rewrite.account != nullptr) explain_bases(rewrite, graph, owners, bases.values);

  for (const steps::LiveFact& fact : live.facts.across) {
    const DerivedRoot root{fact.place, graph.values[fact.reference], bases.values[fact.reference]};
    if (root.base != root.pointer) bases.derived_roots.push_back(root);
  }
  Module& module = rewrite.module;
  for (const ValueId query : queries) {
    const ValueId pointer = queried_pointer(rewrite.function, query);
    const ValueId base = pointer.is_local() ? bases.values[live.flow.reference_numbers[pointer]]
                                            : module.zero(module.constants[pointer].type);
    check_answer(base.is_constant() || !is_base_query(module, rewrite.function, base), "base",
                 "took a derived pointer for a base");
    bases.queries.push_back({query, base});
  }
  return bases;
}

void answer_base_queries(const Rewrite& rewrite, std::span<const BaseQuery> queries) {
  if (queries.empty()) return;
  Function& function = rewrite.function;
  Table<ValueId, ValueId> answers(function.values.size());
  std::vector<Insertion> insertions;
  std::vector<ValueId> calls;
  for (const BaseQuery& query : queries) {
    const bool wants_offset =
        intrinsic_of(rewrite.module, function, query.call) == Intrinsic::GetPointerOffset;
    answers[query.call] = wants_offset ? create_distance(function, query, insertions) : query.base;
    calls.push_back(query.call);
  }
  insert_instructions(function, insertions);
  remove_instructions(function, calls);
  replace_uses(function, std::move(answers));
}

}  // namespace rootwalk::passes
