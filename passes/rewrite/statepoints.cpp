#include "passes/rewrite/statepoints.h"

#include <algorithm>

#include "ir/edit.h"
#include "passes/basics/stand_in.h"
#include "passes/rewrite/statepoint_call.h"

namespace rootwalk::passes {

using namespace ir;

void StatepointWriter::run(Function& function, std::span<const StackCell> cells,
                           RewriteAccount* account) {
  function_ = &function;
  const steps::Flow flow = flow_.view();
  group_relocates();
  group_base_uses();
  live_indices_.assign(function.values.size());
  base_versions_.clear();
  for (std::uint32_t reference = 0; reference < flow.references.size(); ++reference) {
    base_versions_.push_back(flow_.reference(reference));
  }

  statepoints_.clear();
  for (std::uint32_t call = 0; call < flow_.calls().size(); ++call) {
    list_roots(call);
    for (const StackCell& cell : cells) live_.push_back(cell.address);
    statepoints_.push_back(wrap(flow_.calls()[call]));
  }
  for (std::uint32_t block = 0; block < flow.blocks.size(); ++block) rebuild_block(block);
  if (account != nullptr) explain(*account);
}

// An invoke has one "gc-live" list for the relocates of both its safepoints.
void StatepointWriter::group_relocates() {
  const std::span<const steps::Relocate> relocates = versions_.relocates();
  entries_.clear();
  for (std::uint32_t relocate = 0; relocate < relocates.size(); ++relocate) {
    entries_.emplace_back(relocates[relocate].safepoint, relocate);
  }
  relocates_at_.assign(flow_.view().safepoints.size(), entries_);
  for (auto& [key, relocate] : entries_) key = flow_.call_at(key);
  relocates_of_.assign(flow_.calls().size(), entries_);
}

void StatepointWriter::group_base_uses() {
  entries_.clear();
  for (std::uint32_t use = 0; use < flow_.view().uses.size(); ++use) {
    const UseSite& site = flow_.site(use);
    if (site.role == UseRole::Base) entries_.emplace_back(flow_.call_number(site.user), use);
  }
  base_uses_of_.assign(flow_.calls().size(), entries_);
}

// Makes a call's "gc-live" list, and tells each of its relocates where its pair is in that.
void StatepointWriter::list_roots(std::uint32_t call) {
  Function& function = *function_;
  for (const std::uint32_t use : base_uses_of_[call]) {
    base_versions_[flow_.view().uses[use].reference] = versions_.read_by(use);
  }

  live_.clear();
  for (const std::uint32_t index : relocates_of_[call]) {
    const ValueId derived = versions_.before(index);
    ValueId base = bases_[flow_.reference(versions_.relocates()[index].reference)];
    if (!base) {
      base = derived;
    } else if (base.is_local()) {
      base = base_versions_[flow_.reference_number(base)];
    }
    Value& relocate = function[versions_.after(index)];
    relocate.base_index = list_as_live(base);
    relocate.derived_index = list_as_live(derived);
    relocate.position = function[flow_.calls()[call]].position;
  }
}

// Adds a value to the list unless it is there already, and returns its index. The index that is
// remembered may be left from another call, so it counts only if the value is really found there.
std::uint32_t StatepointWriter::list_as_live(ValueId value) {
  const std::uint32_t known =
      value.is_local() ? live_indices_[value] : std::ranges::find(live_, value) - live_.begin();
  if (known < live_.size() && live_[known] == value) return known;

  const std::uint32_t index = live_.size();
  live_.push_back(value);
  if (value.is_local()) live_indices_[value] = index;
  return index;
}

// Returns the statepoint. The call's own value becomes the gc.result, so its users need no change.
ValueId StatepointWriter::wrap(ValueId call) {
  Function& function = *function_;
  const std::span<const ValueId> old = function.operands(call);
  operands_.assign(old.begin(), old.end() - function.call_operands(call).live.size());
  operands_.insert(operands_.end(), live_.begin(), live_.end());

  Value value = standing_for(function[call], function[call].opcode, types::token, Suffix::Token);
  value.call = function[call].call;
  function.calls[value.call] = as_statepoint(module_, function, call);
  const ValueId statepoint = function.create(value, operands_);
  function[statepoint].targets = function[call].targets;

  Value& result = function[call];
  result = standing_for(result, Opcode::GcResult, result.type, result.suffix);
  result.operands = function.operand_pool.add({&statepoint, 1});
  return statepoint;
}

void StatepointWriter::rebuild_block(std::uint32_t number) {
  Function& function = *function_;
  const steps::FlowBlock& view = flow_.view().blocks[number];
  const BlockId block = flow_.block(number);
  const bool has_safepoint = view.first_safepoint != view.end_safepoint;
  const bool ends_in_statepoint = flow_.call_number(function.terminator(block)) != no_index;
  if (!has_safepoint && !ends_in_statepoint && versions_.phis_in(number).empty()) return;

  old_instructions_ = function.blocks[block].instructions;
  function.blocks[block].instructions.clear();
  std::span<const ValueId> rest = old_instructions_;
  std::uint32_t safepoint = view.first_safepoint;

  for (const ValueId phi : versions_.phis_in(number)) append(function, block, phi);
  if (const ValueId invoke = flow_.invoke_before(block)) {
    ValueId token = statepoints_[flow_.call_number(invoke)];
    // The statepoint yields no token when it throws, so the landing pad stands in for it.
    if (flow_.view().safepoints[safepoint].is_on_unwind_edge) {
      token = rest.front();
      rest = rest.subspan(1);
      append(function, block, token);
    }
    append_outcome(block, safepoint++, token);
  }
  for (const ValueId instruction : rest) {
    const std::uint32_t call = flow_.call_number(instruction);
    if (call == no_index) {
      append(function, block, instruction);
      continue;
    }
    const ValueId statepoint = statepoints_[call];
    append(function, block, statepoint);
    if (function[statepoint].opcode == Opcode::Call) append_outcome(block, safepoint++, statepoint);
  }
}

// What comes out of a safepoint: the call's result, if there is one, and the relocates.
void StatepointWriter::append_outcome(BlockId block, std::uint32_t safepoint, ValueId token) {
  Function& function = *function_;
  const ValueId result = flow_.calls()[flow_.call_at(safepoint)];
  const bool has_thrown = flow_.view().safepoints[safepoint].is_on_unwind_edge;
  if (!has_thrown && function[result].type != types::void_type) append(function, block, result);
  for (const std::uint32_t index : relocates_at_[safepoint]) {
    const ValueId relocate = versions_.after(index);
    function[relocate].operands = function.operand_pool.add({&token, 1});
    append(function, block, relocate);
  }
}

void StatepointWriter::explain(RewriteAccount& account) const {
  // The account has the first run of liveness. A root that isn't in that is there as a base.
  Table<ValueId, RootReason> reasons(function_->values.size(), RootReason::BaseOfLive);
  for (std::uint32_t call = 0; call < flow_.calls().size(); ++call) {
    SafepointAccount& safepoint = account.safepoints[call];
    safepoint.statepoint = statepoints_[call];
    const bool has_deopt_values = account.prepared.call(safepoint.call).deopt_count != 0;
    for (const LiveReference& live : safepoint.live) {
      const bool is_deopt = has_deopt_values && live.user == safepoint.call && live.round == 0;
      reasons[live.reference] = is_deopt ? RootReason::Deopt : RootReason::Live;
    }
    for (const std::uint32_t index : relocates_of_[call]) {
      const steps::Relocate& relocate = versions_.relocates()[index];
      const ValueId root = flow_.reference(relocate.reference);
      safepoint.relocated.push_back(
          {.reference = root,
           .base = bases_[root] ? bases_[root] : root,
           .relocate = versions_.after(index),
           .reason = reasons[root],
           .is_on_unwind_edge = flow_.view().safepoints[relocate.safepoint].is_on_unwind_edge});
    }
    for (const LiveReference& live : safepoint.live) {
      reasons[live.reference] = RootReason::BaseOfLive;
    }
  }
}

}  // namespace rootwalk::passes
