#include "passes/rewrite/versions.h"

#include "ir/dominators.h"
#include "passes/basics/check_answer.h"
#include "passes/basics/stand_in.h"

namespace rootwalk::passes {

using namespace ir;
using steps::Version;
using steps::VersionKind;

void Versions::create(Function& function, const steps::LiveSets& live, RewriteAccount* account) {
  function_ = &function;
  plan_.relocates.clear();
  plan_.merges.clear();
  plan_.merge_inputs.clear();
  plan_.uses.assign(flow_.view().uses.size(), {});
  plan_relocations_(flow_.view(), live, plan_);
  check_plan();

  // Room for all the new values at once, statepoints included, saves copying the table as it grows.
  function.values.reserve(function.values.size() + plan_.relocates.size() + plan_.merges.size() +
                          flow_.calls().size());
  create_relocates();
  create_phis();
  connect_phis();
  rewrite_operands();

  if (account == nullptr) return;
  for (const ValueId phi : phis_) {
    if (phi) account->merges.push_back(phi);
  }
}

void Versions::check_plan() const {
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

void Versions::create_relocates() {
  values_.assign(first_original, {});
  const std::uint32_t references = flow_.view().references.size();
  for (std::uint32_t i = 0; i < references; ++i) values_.push_back(flow_.reference(i));

  first_relocate_ = values_.size();
  for (const steps::Relocate& relocate : plan_.relocates) {
    values_.push_back(create_version(relocate.reference, Opcode::GcRelocate, Suffix::Relocated));
  }
}

void Versions::create_phis() {
  first_merge_ = values_.size();
  values_.resize(first_merge_ + plan_.merges.size());
  phis_.assign(plan_.merges.size(), {});
  if (plan_.merges.empty()) return;

  edges_.clear();
  for (const auto& [merge, predecessor, version] : plan_.merge_inputs) {
    const Node input = node_of(plan_.merges[merge].reference, version);
    if (version.kind != VersionKind::Merged) edges_.emplace_back(root, input);
    edges_.emplace_back(input, first_merge_ + merge);
  }
  const std::vector<Node> originals = find_originals(Graph(values_.size(), edges_));

  // A merge that is its own original sees several versions. Any other takes its original's value.
  for (std::uint32_t merge = 0; merge < plan_.merges.size(); ++merge) {
    const Node node = first_merge_ + merge;
    if (originals[node] != node) continue;
    phis_[merge] = create_version(plan_.merges[merge].reference, Opcode::Phi, Suffix::Merged);
    values_[node] = phis_[merge];
  }
  for (Node node = first_merge_; node < values_.size(); ++node) {
    values_[node] = values_[originals[node]];
  }
}

void Versions::connect_phis() {
  Function& function = *function_;
  input_entries_.clear();
  for (const steps::MergeInput& input : plan_.merge_inputs) {
    if (phis_[input.merge]) input_entries_.emplace_back(input.merge, input);
  }
  inputs_of_.assign(plan_.merges.size(), input_entries_);

  phi_entries_.clear();
  for (std::uint32_t merge = 0; merge < plan_.merges.size(); ++merge) {
    const ValueId phi = phis_[merge];
    if (!phi) continue;
    const auto [block, reference] = plan_.merges[merge];
    const std::uint32_t first_operand = function.operand_pool.size();
    const std::uint32_t first_target = function.target_pool.size();
    for (const steps::MergeInput& input : inputs_of_[merge]) {
      function.operand_pool.push(values_[node_of(reference, input.version)]);
      function.target_pool.push(flow_.block(input.predecessor));
    }
    function[phi].operands = function.operand_pool.since(first_operand);
    function[phi].targets = function.target_pool.since(first_target);
    phi_entries_.emplace_back(block, phi);
  }
  phis_in_.assign(flow_.view().blocks.size(), phi_entries_);
}

void Versions::rewrite_operands() {
  for (std::uint32_t use = 0; use < plan_.uses.size(); ++use) {
    const UseSite& site = flow_.site(use);
    if (site.role == UseRole::Operand) function_->operands(site.user)[site.operand] = read_by(use);
  }
}

ValueId Versions::before(std::uint32_t relocate) const {
  return values_[node_of(plan_.relocates[relocate].reference, plan_.relocates[relocate].before)];
}

ValueId Versions::read_by(std::uint32_t use) const {
  return values_[node_of(flow_.view().uses[use].reference, plan_.uses[use])];
}

ValueId Versions::create_version(std::uint32_t reference, Opcode opcode, Suffix suffix) {
  const Value& original = (*function_)[flow_.reference(reference)];
  return function_->create(standing_for(original, opcode, original.type, suffix));
}

Node Versions::node_of(std::uint32_t reference, Version version) const {
  if (version.kind == VersionKind::Original) return first_original + reference;
  return (version.kind == VersionKind::Relocated ? first_relocate_ : first_merge_) + version.index;
}

}  // namespace rootwalk::passes
