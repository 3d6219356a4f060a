#include "passes/rewrite/statepoints.h"

#include "ir/dominators.h"
#include "ir/edit.h"
#include "passes/basics/check_answer.h"
#include "passes/basics/stand_in.h"

namespace rootwalk::passes {

using namespace ir;
using steps::Version;
using steps::VersionKind;

namespace {

void inherit_passing(Attributes& attributes, const Attributes& declared) {
  for (const Attribute passing : {Attribute::SignExt, Attribute::ZeroExt, Attribute::InReg,
                                  Attribute::StructReturn, Attribute::ByVal, Attribute::Nest}) {
    if (declared.has(passing)) attributes.add(passing);
  }
  if (attributes.pointee || !declared.pointee) return;
  attributes.pointee = declared.pointee;
  attributes.alignment = declared.alignment;
}

// To a statepoint the callee is just an operand, so what only its declaration says about passing
// the arguments must be repeated here, or it is lost.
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
  // These become operands.
  list.statepoint_id.reset();
  list.patch_bytes.reset();
  list.function.remove(Attribute::DeoptLiveIn);
  list.function.remove(Attribute::DeoptLiveThrough);
  if (list == module.attribute_lists[call.attributes]) return call.attributes;
  return module.attribute_lists.add(std::move(list));
}

Call describe_statepoint(Module& module, const Function& function, ValueId call) {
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

}  // namespace

// Sorts the numbers of the items by their keys, leaving out those whose key is no_index.
template <class Item, class Key>
void StatepointWriter::group(Numbers& groups, std::uint32_t keys, const std::vector<Item>& items,
                             Key key) {
  pairs_.clear();
  for (std::uint32_t i = 0; i < items.size(); ++i) {
    if (const std::uint32_t found = key(i); found != no_index) pairs_.emplace_back(found, i);
  }
  groups.assign(keys, pairs_);
}

void StatepointWriter::run(Function& function, const Roots& roots, RewriteAccount* account) {
  function_ = &function;
  const steps::Flow flow = flow_.view();
  plan_.relocates.clear();
  plan_.merges.clear();
  plan_.merge_inputs.clear();
  plan_.uses.assign(flow.uses.size(), {});
  steps_.plan_relocations(flow, flow_.live_sets(), plan_);
  check_plan();

  create_versions();
  connect_merges();
  rewrite_uses();

  const auto safepoint_of = [&](std::uint32_t i) { return plan_.relocates[i].safepoint; };
  group(relocates_at_, flow.safepoints.size(), plan_.relocates, safepoint_of);
  group(relocates_of_, roots.calls.size(), plan_.relocates,
        [&](std::uint32_t i) { return flow_.call_at(safepoint_of(i)); });
  group(base_uses_of_, roots.calls.size(), plan_.uses, [&](std::uint32_t use) {
    return flow_.site(use).role == UseRole::Base ? flow_.call_number(flow_.site(use).user)
                                                 : no_index;
  });
  places_.assign(function.values.size());
  current_bases_.assign(versions_.begin() + 1, versions_.begin() + 1 + flow.references.size());
  statepoints_.clear();
  for (std::uint32_t call = 0; call < roots.calls.size(); ++call) {
    statepoints_.push_back(wrap(call, roots));
  }
  for (std::uint32_t block = 0; block < flow.blocks.size(); ++block) rebuild_block(block);
  if (account != nullptr) explain(roots, *account);
}

void StatepointWriter::check_plan() const {
  const steps::Flow flow = flow_.view();
  const auto check = [](bool holds) {
    check_answer(holds, "relocation", "named something that doesn't exist");
  };
  const auto check_version = [&](Version version, std::uint32_t reference) {
    const auto is_among = [&](const auto& versions) {
      return version.index < versions.size() && versions[version.index].reference == reference;
    };
    check_answer(version.kind == VersionKind::Original ||
                     (version.kind == VersionKind::Relocated ? is_among(plan_.relocates)
                                                             : is_among(plan_.merges)),
                 "relocation", "named a version that its reference doesn't have");
  };

  for (const auto& [safepoint, reference, before] : plan_.relocates) {
    check(safepoint < flow.safepoints.size() && reference < flow.references.size());
    check_version(before, reference);
  }
  for (const auto& [block, reference] : plan_.merges) {
    check(block < flow.blocks.size() && reference < flow.references.size());
  }
  for (const auto& [merge, predecessor, version] : plan_.merge_inputs) {
    check(merge < plan_.merges.size() && predecessor < flow.blocks.size());
    check_version(version, plan_.merges[merge].reference);
  }
  check(plan_.uses.size() == flow.uses.size());
  for (std::size_t use = 0; use < flow.uses.size(); ++use) {
    check_version(plan_.uses[use], flow.uses[use].reference);
  }
}

Node StatepointWriter::node_of(std::uint32_t reference, Version version) const {
  if (version.kind == VersionKind::Original) return 1 + reference;
  const Node first_relocate = 1 + flow_.view().references.size();
  if (version.kind == VersionKind::Relocated) return first_relocate + version.index;
  return first_relocate + plan_.relocates.size() + version.index;
}

ValueId StatepointWriter::value_of(std::uint32_t reference, Version version) const {
  return versions_[node_of(reference, version)];
}

// Every relocate becomes an instruction, but a merge only if different versions reach it.
void StatepointWriter::create_versions() {
  // Room for the relocates and statepoints at once saves copying the table as it grows.
  function_->values.reserve(function_->values.size() + plan_.relocates.size() +
                            plan_.merges.size() + flow_.view().safepoints.size());
  versions_.assign(1, {});
  for (std::uint32_t i = 0; i < flow_.view().references.size(); ++i)
    versions_.push_back(flow_.reference(i));
  for (const steps::Relocate& relocate : plan_.relocates) {
    versions_.push_back(create_version(relocate.reference, Opcode::GcRelocate, Suffix::Relocated));
  }
  needs_phi_.assign(plan_.merges.size(), false);
  if (plan_.merges.empty()) return;

  const Node first_merge = versions_.size();
  edges_.clear();
  for (const auto& [merge, predecessor, version] : plan_.merge_inputs) {
    const Node input = node_of(plan_.merges[merge].reference, version);
    if (input < first_merge) edges_.emplace_back(0, input);
    edges_.emplace_back(input, first_merge + merge);
  }
  versions_.resize(first_merge + plan_.merges.size());
  const std::vector<Node> originals = find_originals(Graph(versions_.size(), edges_));
  for (Node node = first_merge; node < versions_.size(); ++node) {
    if (originals[node] != node) continue;
    needs_phi_[node - first_merge] = true;
    versions_[node] =
        create_version(plan_.merges[node - first_merge].reference, Opcode::Phi, Suffix::Merged);
  }
  for (Node node = first_merge; node < versions_.size(); ++node) {
    versions_[node] = versions_[originals[node]];
  }
}

ValueId StatepointWriter::create_version(std::uint32_t reference, Opcode opcode, Suffix suffix) {
  const Value& original = (*function_)[flow_.reference(reference)];
  return function_->create(standing_for(original, opcode, original.type, suffix));
}

void StatepointWriter::connect_merges() {
  Function& function = *function_;
  group(merges_in_, flow_.view().blocks.size(), plan_.merges, [&](std::uint32_t merge) {
    return needs_phi_[merge] ? plan_.merges[merge].block : no_index;
  });
  group(inputs_of_, plan_.merges.size(), plan_.merge_inputs, [&](std::uint32_t input) {
    const std::uint32_t merge = plan_.merge_inputs[input].merge;
    return needs_phi_[merge] ? merge : no_index;
  });

  for (std::uint32_t merge = 0; merge < plan_.merges.size(); ++merge) {
    if (!needs_phi_[merge]) continue;
    const std::uint32_t reference = plan_.merges[merge].reference;
    const std::uint32_t first_operand = function.operand_pool.size();
    const std::uint32_t first_target = function.target_pool.size();
    for (const std::uint32_t input : inputs_of_[merge]) {
      function.operand_pool.push(value_of(reference, plan_.merge_inputs[input].version));
      function.target_pool.push(flow_.block(plan_.merge_inputs[input].predecessor));
    }
    Value& phi = function[value_of(reference, {VersionKind::Merged, merge})];
    phi.operands = function.operand_pool.since(first_operand);
    phi.targets = function.target_pool.since(first_target);
  }
}

void StatepointWriter::rewrite_uses() {
  const std::span<const steps::FlowUse> uses = flow_.view().uses;
  for (std::uint32_t use = 0; use < uses.size(); ++use) {
    const UseSite& site = flow_.site(use);
    if (site.role != UseRole::Operand) continue;
    function_->operands(site.user)[site.operand] = value_of(uses[use].reference, plan_.uses[use]);
  }
}

// Makes the statepoint, and ties its relocates to it. What is left of the call is its result.
ValueId StatepointWriter::wrap(std::uint32_t call_number, const Roots& roots) {
  Function& function = *function_;
  const ValueId call = roots.calls[call_number];
  for (const std::uint32_t use : base_uses_of_[call_number]) {
    const std::uint32_t base = flow_.view().uses[use].reference;
    current_bases_[base] = value_of(base, plan_.uses[use]);
  }

  live_.clear();
  for (const std::uint32_t index : relocates_of_[call_number]) {
    const auto [safepoint, reference, before] = plan_.relocates[index];
    const ValueId derived = value_of(reference, before);
    ValueId base = roots.bases[flow_.reference(reference)];
    if (base.is_local()) base = current_bases_[flow_.number_of(base)];
    Value& relocate = function[value_of(reference, {VersionKind::Relocated, index})];
    relocate.base_index = list_as_live(base ? base : derived);
    relocate.derived_index = list_as_live(derived);
    relocate.position = function[call].position;
  }
  for (const StackCell& cell : roots.cells) live_.push_back(cell.address);

  const std::span<const ValueId> operands = function.operands(call);
  values_.assign(operands.begin(), operands.end() - function.call_operands(call).live.size());
  values_.insert(values_.end(), live_.begin(), live_.end());
  Value value = standing_for(function[call], function[call].opcode, types::token, Suffix::Token);
  value.call = function[call].call;
  function.calls[value.call] = describe_statepoint(module_, function, call);
  const ValueId statepoint = function.create(value, values_);
  function[statepoint].targets = function[call].targets;

  Value& result = function[call];
  result = standing_for(result, Opcode::GcResult, result.type, result.suffix);
  result.operands = function.operand_pool.add({&statepoint, 1});
  return statepoint;
}

std::uint32_t StatepointWriter::list_as_live(ValueId value) {
  std::uint32_t place =
      value.is_local() ? places_[value] : std::ranges::find(live_, value) - live_.begin();
  if (place >= live_.size() || live_[place] != value) {
    place = live_.size();
    live_.push_back(value);
    if (value.is_local()) places_[value] = place;
  }
  return place;
}

void StatepointWriter::rebuild_block(std::uint32_t number) {
  Function& function = *function_;
  const steps::FlowBlock& view = flow_.view().blocks[number];
  const BlockId block = flow_.block(number);
  const bool ends_in_statepoint = flow_.call_number(function.terminator(block)) != no_index;
  if (view.first_safepoint == view.end_safepoint && merges_in_[number].empty() &&
      !ends_in_statepoint) {
    return;
  }
  values_ = function.blocks[block].instructions;
  function.blocks[block].instructions.clear();
  std::span<const ValueId> old = values_;

  std::uint32_t safepoint = view.first_safepoint;
  const auto append_outcome = [&](ValueId token, ValueId result) {
    if (result && function[result].type != types::void_type) append(function, block, result);
    for (const std::uint32_t index : relocates_at_[safepoint++]) {
      const ValueId relocate =
          value_of(plan_.relocates[index].reference, {VersionKind::Relocated, index});
      function[relocate].operands = function.operand_pool.add({&token, 1});
      append(function, block, relocate);
    }
  };

  for (const std::uint32_t merge : merges_in_[number]) {
    append(function, block, value_of(plan_.merges[merge].reference, {VersionKind::Merged, merge}));
  }
  if (const ValueId invoke = flow_.invoke_before(block)) {
    // The statepoint yields no token when it throws, so the landing pad stands in for it.
    if (flow_.view().safepoints[safepoint].is_on_unwind_edge) {
      append(function, block, old.front());
      append_outcome(old.front(), {});
      old = old.subspan(1);
    } else {
      append_outcome(statepoints_[flow_.call_number(invoke)], invoke);
    }
  }
  for (const ValueId instruction : old) {
    const std::uint32_t call = flow_.call_number(instruction);
    const ValueId kept = call == no_index ? instruction : statepoints_[call];
    append(function, block, kept);
    if (call != no_index && !function[kept].is_terminator()) append_outcome(kept, instruction);
  }
}

void StatepointWriter::explain(const Roots& roots, RewriteAccount& account) const {
  const Function& function = *function_;
  for (std::uint32_t merge = 0; merge < plan_.merges.size(); ++merge) {
    if (!needs_phi_[merge]) continue;
    account.merges.push_back(value_of(plan_.merges[merge].reference, {VersionKind::Merged, merge}));
  }

  Table<ValueId, RootReason> reasons(function.values.size(), RootReason::BaseOfLive);
  for (std::uint32_t call = 0; call < roots.calls.size(); ++call) {
    SafepointAccount& safepoint = account.safepoints[call];
    safepoint.statepoint = statepoints_[call];
    const std::span<const ValueId> deopt = account.prepared.call_operands(safepoint.call).deopt;
    for (const LiveReference& live : safepoint.live) {
      const bool is_deopt = live.user == safepoint.call && live.round == 0 && !deopt.empty();
      reasons[live.reference] = is_deopt ? RootReason::Deopt : RootReason::Live;
    }
    for (const std::uint32_t index : relocates_of_[call]) {
      const steps::Relocate& relocate = plan_.relocates[index];
      const ValueId reference = flow_.reference(relocate.reference);
      safepoint.relocated.push_back(
          {reference, roots.bases[reference] ? roots.bases[reference] : reference,
           value_of(relocate.reference, {VersionKind::Relocated, index}), reasons[reference],
           flow_.view().safepoints[relocate.safepoint].is_on_unwind_edge});
    }
    for (const LiveReference& live : safepoint.live) {
      reasons[live.reference] = RootReason::BaseOfLive;
    }
  }
}

}  // namespace rootwalk::passes
