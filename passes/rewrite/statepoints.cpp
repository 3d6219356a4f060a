// Making the statepoints, and a new value for each reference that comes out of one.
//
// The relocation step (steps/relocation.h) plans a *family* for each reference: the original, a
// relocate at each safepoint that it crosses, and a merge at the top of each block that it enters.
// This file makes those values, and has each use read the right one.
//
// Then each call becomes a statepoint that lists its roots. The result and the relocates follow it,
// or, for an invoke, start the two blocks that it leads to:
//
//     %token = invoke statepoint @f() ["gc-live"(%a, %b)] to %normal unwind %pad
//
//     normal:                                  pad:
//       %result = gc.result %token               %thrown = landingpad
//       %a.relocated = gc.relocate %token        %b.relocated = gc.relocate %thrown
#include <algorithm>
#include <cstddef>
#include <utility>

#include "ir/edit.h"
#include "ir/prose.h"
#include "passes/rewrite/phases.h"

namespace rootwalk::passes {

using namespace ir;
using steps::Version;
using steps::VersionKind;

namespace {

// The numbers from 0 up to `count`, each listed under the key that `key_of` gives it.
template <class KeyOf>
Groups<std::uint32_t> group_numbers(std::uint32_t count, std::uint32_t keys, KeyOf key_of) {
  std::vector<Groups<std::uint32_t>::Entry> entries(count);
  for (std::uint32_t number = 0; number < count; ++number) {
    entries[number] = {key_of(number), number};
  }
  return {keys, entries};
}

// The references that are live at each of some blocks or safepoints.
struct SetsOfReferences {
  SetsOfReferences(std::uint32_t places, std::span<const steps::LiveFact> facts) : sets(places) {
    std::vector<Groups<std::uint32_t>::Entry> entries;
    entries.reserve(facts.size());
    for (const steps::LiveFact& fact : facts) entries.emplace_back(fact.place, fact.reference);
    groups.assign(places, entries);
    for (std::uint32_t place = 0; place < places; ++place) sets[place] = groups[place];
  }

  Groups<std::uint32_t> groups;
  std::vector<std::span<const std::uint32_t>> sets;
};

void check_plan(const ReferenceFlow& flow, const steps::Relocations& plan) {
  const auto check = [](bool holds) {
    check_answer(holds, "relocation", "named something that doesn't exist");
  };
  const auto check_member = [&](Version member, std::uint32_t reference) {
    const auto is_among = [&](const auto& list) {
      return member.index < list.size() && list[member.index].reference == reference;
    };
    check_answer(member.kind == VersionKind::Original ||
                     (member.kind == VersionKind::Relocated && is_among(plan.relocates)) ||
                     (member.kind == VersionKind::Merged && is_among(plan.merges)),
                 "relocation", "named a version that its reference doesn't have");
  };

  for (const auto& [safepoint, reference, before] : plan.relocates) {
    check(safepoint < flow.safepoints.size() && reference < flow.references.size());
    check_member(before, reference);
  }
  for (const auto& [block, reference] : plan.merges) {
    check(block < flow.blocks.size() && reference < flow.references.size());
  }
  for (const auto& [merge, predecessor, member] : plan.merge_inputs) {
    check(merge < plan.merges.size() && predecessor < flow.blocks.size());
    check_member(member, plan.merges[merge].reference);
  }
  check(plan.uses.size() == flow.uses.size());
  for (std::size_t use = 0; use < flow.uses.size(); ++use) {
    check_member(plan.uses[use], flow.uses[use].reference);
  }
}

steps::Relocations ask_relocation_step(const Rewrite& rewrite, const LiveReferences& live) {
  const SetsOfReferences live_in(live.flow.blocks.size(), live.facts.live_in);
  const SetsOfReferences across(live.flow.safepoints.size(), live.facts.across);
  steps::Relocations plan;
  plan.relocates.reserve(live.facts.across.size());
  plan.merges.reserve(live.facts.live_in.size());
  plan.merge_inputs.reserve(live.facts.live_out.size());
  plan.uses.resize(live.flow.uses.size());
  rewrite.steps.plan_relocations(live.flow.view(), {live_in.sets, across.sets}, plan);
  check_plan(live.flow, plan);
  return plan;
}

// A plan, and the values that carry it out.
struct Families {
  const ReferenceFlow& flow;
  steps::Relocations plan;
  // The members of all the families: first the originals, then the relocates, then the merges.
  std::vector<ValueId> members;
  std::vector<Groups<ValueId>::Entry> phis;  // Each with the number of its block.

  std::uint32_t index_of(std::uint32_t reference, Version member) const {
    switch (member.kind) {
      case VersionKind::Original: break;
      case VersionKind::Relocated: return flow.references.size() + member.index;
      case VersionKind::Merged: return first_merge() + member.index;
    }
    return reference;
  }
  std::uint32_t first_merge() const { return flow.references.size() + plan.relocates.size(); }

  ValueId value_of(std::uint32_t reference, Version member) const {
    return members[index_of(reference, member)];
  }
  ValueId read_by(std::uint32_t use) const {
    return value_of(flow.uses[use].reference, plan.uses[use]);
  }
  // What the collector is handed for one of the plan's relocates, and the gc.relocate itself.
  ValueId before(std::uint32_t relocate) const {
    return value_of(plan.relocates[relocate].reference, plan.relocates[relocate].before);
  }
  ValueId after(std::uint32_t relocate) const { return members[flow.references.size() + relocate]; }
};

ValueId create_member(Function& function, ValueId original, Opcode opcode, Suffix suffix) {
  return function.create(standing_for(function[original], opcode, function[original].type, suffix));
}

// A merge becomes a phi only if different members of its family reach it. Any other merge is just
// another name for the one member that does.
void create_phis(Function& function, Families& families) {
  const steps::Relocations& plan = families.plan;
  std::vector<ValueId>& members = families.members;
  const std::uint32_t first = families.first_merge();
  members.resize(first + plan.merges.size());

  CopyGraph copies;
  copies.reserve(2 * plan.merge_inputs.size());
  for (const auto& [merge, predecessor, member] : plan.merge_inputs) {
    const Node input = families.index_of(plan.merges[merge].reference, member);
    if (member.kind != VersionKind::Merged) copies.add_source(input);
    copies.add_copy(input, first + merge);
  }
  const std::vector<Node> copied = copies.find_originals(members.size());
  const auto needs_phi = [&](std::uint32_t merge) {
    return copied[first + merge] == first + merge;
  };

  // All the phis are made before any is given its inputs, as those may be other phis.
  for (std::uint32_t merge = 0; merge < plan.merges.size(); ++merge) {
    if (!needs_phi(merge)) continue;
    const ValueId original = members[plan.merges[merge].reference];
    members[first + merge] = create_member(function, original, Opcode::Phi, Suffix::Merged);
    families.phis.emplace_back(plan.merges[merge].block, members[first + merge]);
  }
  for (Node node = first; node < members.size(); ++node) members[node] = members[copied[node]];
  if (families.phis.empty()) return;

  const Groups<std::uint32_t> inputs_of =
      group_numbers(plan.merge_inputs.size(), plan.merges.size(),
                    [&](std::uint32_t input) { return plan.merge_inputs[input].merge; });
  for (std::uint32_t merge = 0; merge < plan.merges.size(); ++merge) {
    if (!needs_phi(merge)) continue;
    const std::uint32_t first_operand = function.operand_pool.size();
    const std::uint32_t first_target = function.target_pool.size();
    for (const std::uint32_t index : inputs_of[merge]) {
      const steps::MergeInput& input = plan.merge_inputs[index];
      function.operand_pool.push(families.value_of(plan.merges[merge].reference, input.version));
      function.target_pool.push(families.flow.block_ids[input.predecessor]);
    }
    function[members[first + merge]].operands = function.operand_pool.since(first_operand);
    function[members[first + merge]].targets = function.target_pool.since(first_target);
  }
}

// The new instructions are in no block yet, and the relocates have no tokens.
Families create_families(Function& function, const ReferenceFlow& flow, steps::Relocations plan) {
  // Room for all the new values at once, statepoints included, saves copying the table as it grows.
  const std::size_t most_members = plan.relocates.size() + plan.merges.size();
  function.values.reserve(function.values.size() + most_members + flow.calls.size());

  Families families{flow, std::move(plan)};
  families.members.reserve(flow.values.size() + most_members);
  families.members = flow.values;
  for (const steps::Relocate& relocate : families.plan.relocates) {
    families.members.push_back(create_member(function, flow.values[relocate.reference],
                                             Opcode::GcRelocate, Suffix::Relocated));
  }
  if (!families.plan.merges.empty()) create_phis(function, families);
  return families;
}

void redirect_uses(Function& function, const Families& families) {
  for (std::uint32_t use = 0; use < families.flow.uses.size(); ++use) {
    const UseSite& site = families.flow.sites[use];
    if (site.role != UseRole::Operand) continue;
    function.operands(site.user)[site.operand] = families.read_by(use);
  }
}

// By reference: the base of a derived root. Absent for a root that is its own base.
std::vector<ValueId> bases_of_roots(const ReferenceFlow& flow,
                                    std::span<const DerivedRoot> derived) {
  std::vector<ValueId> bases(flow.references.size());
  for (const DerivedRoot& root : derived) {
    // Only derived pointers have been removed from the function, so a true base is still there.
    check_answer(root.base.is_constant() || flow.reference_numbers[root.base] != no_index, "base",
                 "took a derived pointer for a base");
    const std::uint32_t reference = flow.reference_numbers[root.pointer];
    if (reference != no_index) bases[reference] = root.base;
  }
  return bases;
}

// The "gc-live" list of one statepoint after another. It holds no value twice.
struct LiveList {
  std::vector<ValueId> values;
  Table<ValueId, std::uint32_t> last_indices;  // Where each value was last put in such a list.

  // Returns the value's index. The one that is remembered may be left from an earlier statepoint,
  // so it counts only if the value is really found there.
  std::uint32_t add(ValueId value) {
    const std::uint32_t known =
        value.is_local() ? last_indices[value] : std::ranges::find(values, value) - values.begin();
    if (known < values.size() && values[known] == value) return known;
    if (value.is_local()) last_indices[value] = values.size();
    values.push_back(value);
    return values.size() - 1;
  }
};

void inherit_passing(Attributes& attributes, const Attributes& declared) {
  for (const Attribute passing : {Attribute::SignExt, Attribute::ZeroExt, Attribute::InReg,
                                  Attribute::StructReturn, Attribute::ByVal, Attribute::Nest}) {
    if (declared.has(passing)) attributes.add(passing);
  }
  if (attributes.pointee || !declared.pointee) return;
  attributes.pointee = declared.pointee;
  attributes.alignment = declared.alignment;
}

// To a statepoint the callee is just an operand. So if only its declaration says how to pass an
// argument, as in `declare void @f(i8 signext)`, that must be repeated here, or it is lost.
AttributeListId statepoint_attributes(Module& module, const Call& call,
                                      AttributeListId declared_id) {
  if (call.attributes == no_attributes && declared_id == no_attributes) return no_attributes;

  AttributeList list = module.attribute_lists[call.attributes];
  const AttributeList& declared = module.attribute_lists[declared_id];
  inherit_passing(list.result, declared.result);
  for (std::size_t i = 0; i < declared.parameters.size(); ++i) {
    Attributes parameter = list.parameter(i);
    inherit_passing(parameter, declared.parameters[i]);
    if (parameter == list.parameter(i)) continue;
    list.parameters.resize(std::max(list.parameters.size(), i + 1));
    list.parameters[i] = parameter;
  }
  // These become the statepoint's id, patch bytes and flags.
  list.statepoint_id.reset();
  list.patch_bytes.reset();
  list.function.remove(Attribute::DeoptLiveIn);
  list.function.remove(Attribute::DeoptLiveThrough);
  if (list == module.attribute_lists[call.attributes]) return call.attributes;
  return module.attribute_lists.add(std::move(list));
}

Call as_statepoint(Module& module, const Function& function, ValueId call) {
  Call info = function.call(call);
  const AttributeList& written = module.attribute_lists[info.attributes];
  const bool is_live_in = call_has(module, function, call, Attribute::DeoptLiveIn) &&
                          !written.function.has(Attribute::DeoptLiveThrough);
  info.is_statepoint = true;
  info.tail = TailMarker::None;
  info.id = written.statepoint_id.value_or(default_statepoint_id);
  info.patch_bytes = written.patch_bytes.value_or(0);
  info.flags =
      (info.has_transition ? gc_transition_flag : 0) | (is_live_in ? deopt_live_in_flag : 0);
  info.attributes =
      statepoint_attributes(module, info, declared_attributes(module, function, call));
  return info;
}

// Returns the statepoint. The call's own value becomes the gc.result, so its users need no change.
ValueId wrap_call(Module& module, Function& function, ValueId call, std::span<const ValueId> live) {
  const std::size_t kept =
      function.operands(call).size() - function.call_operands(call).live.size();
  const std::uint32_t first_operand = function.operand_pool.size();
  for (std::size_t i = 0; i < kept; ++i) {
    const ValueId operand = function.operands(call)[i];
    function.operand_pool.push(operand);
  }
  function.operand_pool.add(live);
  const Range operands = function.operand_pool.since(first_operand);

  Value value = standing_for(function[call], function[call].opcode, types::token, Suffix::Token);
  value.call = function[call].call;
  function.calls[value.call] = as_statepoint(module, function, call);
  const ValueId statepoint = function.create(value);
  function[statepoint].operands = operands;
  function[statepoint].targets = function[call].targets;

  Value& result = function[call];
  result = standing_for(result, Opcode::GcResult, result.type, result.suffix);
  result.operands = function.operand_pool.add({&statepoint, 1});
  return statepoint;
}

// Returns each call's statepoint, and tells each relocate where its base and its derived pointer
// are in that statepoint's list. An invoke has one list for both its safepoints.
std::vector<ValueId> wrap_calls(const Rewrite& rewrite, const Families& families,
                                std::span<const ValueId> bases, std::span<const StackCell> cells) {
  Function& function = rewrite.function;
  const ReferenceFlow& flow = families.flow;
  const std::span<const steps::Relocate> relocates = families.plan.relocates;
  const Groups<std::uint32_t> relocates_of = group_numbers(
      relocates.size(), flow.calls.size(),
      [&](std::uint32_t relocate) { return flow.call_at[relocates[relocate].safepoint]; });
  std::vector<Groups<std::uint32_t>::Entry> base_uses;
  for (std::uint32_t use = 0; use < flow.uses.size(); ++use) {
    const UseSite& site = flow.sites[use];
    if (site.role == UseRole::Base) base_uses.emplace_back(flow.call_numbers[site.user], use);
  }
  const Groups<std::uint32_t> base_uses_of(flow.calls.size(), base_uses);

  std::vector<ValueId> statepoints(flow.calls.size());
  std::vector<ValueId> current = flow.values;  // Each base as the call at hand reads it.
  LiveList live{.last_indices = Table<ValueId, std::uint32_t>(function.values.size())};
  for (std::uint32_t call = 0; call < flow.calls.size(); ++call) {
    for (const std::uint32_t use : base_uses_of[call]) {
      current[flow.uses[use].reference] = families.read_by(use);
    }
    live.values.clear();
    for (const std::uint32_t index : relocates_of[call]) {
      const ValueId derived = families.before(index);
      ValueId base = bases[relocates[index].reference];
      if (!base) {
        base = derived;
      } else if (base.is_local()) {
        base = current[flow.reference_numbers[base]];
      }
      Value& relocate = function[families.after(index)];
      relocate.base_index = live.add(base);
      relocate.derived_index = live.add(derived);
      relocate.position = function[flow.calls[call]].position;
    }
    for (const StackCell& cell : cells) live.values.push_back(cell.address);
    statepoints[call] = wrap_call(rewrite.module, function, flow.calls[call], live.values);
  }
  return statepoints;
}

// Puts the phis, statepoints, results and relocates in their blocks.
void place_instructions(Function& function, const Families& families,
                        std::span<const ValueId> statepoints) {
  const ReferenceFlow& flow = families.flow;
  const Groups<ValueId> phis_in(flow.blocks.size(), families.phis);
  const Groups<std::uint32_t> relocates_at = group_numbers(
      families.plan.relocates.size(), flow.safepoints.size(),
      [&](std::uint32_t relocate) { return families.plan.relocates[relocate].safepoint; });

  // What comes out of a safepoint: the call's result, if there is one, and the relocates.
  const auto append_outcome = [&](BlockId block, std::uint32_t safepoint, ValueId token) {
    const ValueId result = flow.calls[flow.call_at[safepoint]];
    const bool has_thrown = flow.safepoints[safepoint].is_on_unwind_edge;
    if (!has_thrown && function[result].type != types::void_type) append(function, block, result);
    for (const std::uint32_t index : relocates_at[safepoint]) {
      const ValueId relocate = families.after(index);
      function[relocate].operands = function.operand_pool.add({&token, 1});
      append(function, block, relocate);
    }
  };

  std::vector<ValueId> old;
  for (std::uint32_t number = 0; number < flow.blocks.size(); ++number) {
    const BlockId block = flow.block_ids[number];
    std::uint32_t safepoint = flow.blocks[number].first_safepoint;
    const bool has_safepoint = safepoint != flow.blocks[number].end_safepoint;
    const bool ends_in_invoke = flow.call_numbers[function.terminator(block)] != no_index;
    if (!has_safepoint && !ends_in_invoke && phis_in[number].empty()) continue;

    old = function.blocks[block].instructions;
    function.blocks[block].instructions.clear();
    std::span<const ValueId> rest = old;
    for (const ValueId phi : phis_in[number]) append(function, block, phi);

    // Only a block's first safepoint can be an invoke's.
    ValueId token = has_safepoint ? statepoints[flow.call_at[safepoint]] : ValueId{};
    if (token && function[token].opcode == Opcode::Invoke) {
      // The statepoint yields no token when it throws, so the landing pad stands in for it.
      if (flow.safepoints[safepoint].is_on_unwind_edge) {
        token = rest.front();
        rest = rest.subspan(1);
        append(function, block, token);
      }
      append_outcome(block, safepoint++, token);
    }
    for (const ValueId instruction : rest) {
      const std::uint32_t call = flow.call_numbers[instruction];
      append(function, block, call == no_index ? instruction : statepoints[call]);
      if (call != no_index && function[statepoints[call]].opcode == Opcode::Call) {
        append_outcome(block, safepoint++, statepoints[call]);
      }
    }
  }
}

// The account has the first run of liveness, with each call's live references sorted. A root that
// isn't among those is there only as a base.
RootReason reason_for(const RewriteAccount& account, const SafepointAccount& safepoint,
                      ValueId root) {
  const auto live = std::ranges::lower_bound(safepoint.live, root, {}, &LiveReference::reference);
  if (live == safepoint.live.end() || live->reference != root) return RootReason::BaseOfLive;
  const bool is_deopt = account.prepared.call(safepoint.call).deopt_count != 0 &&
                        live->user == safepoint.call && live->round == 0;
  return is_deopt ? RootReason::Deopt : RootReason::Live;
}

void explain_statepoints(const Families& families, std::span<const ValueId> bases,
                         std::span<const ValueId> statepoints, RewriteAccount& account) {
  const ReferenceFlow& flow = families.flow;
  for (const auto& [block, phi] : families.phis) account.merges.push_back(phi);
  for (std::uint32_t call = 0; call < statepoints.size(); ++call) {
    account.safepoints[call].statepoint = statepoints[call];
  }
  for (std::uint32_t index = 0; index < families.plan.relocates.size(); ++index) {
    const steps::Relocate& relocate = families.plan.relocates[index];
    SafepointAccount& safepoint = account.safepoints[flow.call_at[relocate.safepoint]];
    const ValueId root = flow.values[relocate.reference];
    safepoint.relocated.push_back(
        {.reference = root,
         .base = bases[relocate.reference] ? bases[relocate.reference] : root,
         .relocate = families.after(index),
         .reason = reason_for(account, safepoint, root),
         .is_on_unwind_edge = flow.safepoints[relocate.safepoint].is_on_unwind_edge});
  }
}

}  // namespace

void make_statepoints(const Rewrite& rewrite, const LiveReferences& live,
                      std::span<const DerivedRoot> derived, std::span<const StackCell> cells) {
  if (live.flow.calls.empty()) return;
  Function& function = rewrite.function;
  const std::vector<ValueId> bases = bases_of_roots(live.flow, derived);

  const Families families =
      create_families(function, live.flow, ask_relocation_step(rewrite, live));
  redirect_uses(function, families);
  const std::vector<ValueId> statepoints = wrap_calls(rewrite, families, bases, cells);
  place_instructions(function, families, statepoints);
  if (rewrite.account != nullptr) {
    explain_statepoints(families, bases, statepoints, *rewrite.account);
  }
}

}  // namespace rootwalk::passes
