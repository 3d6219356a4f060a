#include "passes/rewrite/reference_flow.h"

#include <utility>

#include "ir/graph.h"

namespace rootwalk::passes {

using namespace ir;

void ReferenceFlow::start(const Function& function, std::span<const ValueId> calls) {
  function_ = &function;
  calls_ = calls;
  number_blocks();
  number_calls();
}

void ReferenceFlow::number_blocks() {
  const Function& function = *function_;
  order_ = reverse_postorder(control_flow_graph(function));
  const std::uint32_t count = order_.size();
  block_numbers_.assign(function.blocks.size());
  for (std::uint32_t number = 0; number < count; ++number) block_numbers_[block(number)] = number;

  entries_.clear();
  for (std::uint32_t from = 0; from < count; ++from) {
    for (const BlockId to : function.successors(block(from))) {
      entries_.emplace_back(from, block_numbers_[to]);
    }
  }
  successors_.assign(count, entries_);
  for (auto& [from, to] : entries_) std::swap(from, to);
  predecessors_.assign(count, entries_);
}

void ReferenceFlow::number_calls() {
  const Function& function = *function_;
  call_numbers_.assign(function.values.size(), no_index);
  invoke_before_.assign(function.blocks.size());
  safepoint_count_ = 0;
  for (std::uint32_t number = 0; number < calls_.size(); ++number) {
    const ValueId call = calls_[number];
    call_numbers_[call] = number;
    for (const BlockId outcome : function.targets(call)) invoke_before_[outcome] = call;
    safepoint_count_ += function[call].opcode == Opcode::Invoke ? 2 : 1;
  }
}

void ReferenceFlow::scan(std::span<const BaseUse> base_uses) {
  blocks_.clear();
  safepoints_.clear();
  safepoint_calls_.clear();
  references_.clear();
  reference_values_.clear();
  reference_numbers_.assign(function_->values.size(), no_index);
  uses_.clear();
  sites_.clear();
  bases_.assign(safepoint_count_, base_uses);
  group_phi_inputs();

  block_ = 0;
  for (const ValueId parameter : function_->parameters()) add_definition(parameter);
  for (; block_ < order_.size(); ++block_) scan_block();
  group_uses();
}

void ReferenceFlow::group_uses() {
  entries_.clear();
  for (std::uint32_t use = 0; use < uses_.size(); ++use) {
    entries_.emplace_back(uses_[use].reference, use);
  }
  uses_of_.assign(references_.size(), entries_);
  for (std::uint32_t i = 0; i < references_.size(); ++i) references_[i].uses = uses_of_[i];
}

// A phi uses each input at the end of the block that it comes from, so that block must know of it.
void ReferenceFlow::group_phi_inputs() {
  phi_entries_.clear();
  for (const BlockId block : function_->layout) {
    for (const ValueId phi : phis_of(*function_, block)) {
      if (!module_.types[(*function_)[phi].type].is_relocatable()) continue;
      const std::span<const BlockId> sources = function_->targets(phi);
      for (std::uint32_t i = 0; i < sources.size(); ++i) {
        phi_entries_.emplace_back(block_numbers_[sources[i]], UseSite{phi, i});
      }
    }
  }
  phi_inputs_.assign(order_.size(), phi_entries_);
}

void ReferenceFlow::scan_block() {
  const Function& function = *function_;
  const BlockId id = block(block_);
  steps::FlowBlock view{predecessors_[block_], successors_[block_]};
  view.first_safepoint = safepoints_.size();
  view.first_use = uses_.size();

  if (const ValueId invoke = invoke_before_[id]) {
    const bool is_landing_pad = function.targets(invoke)[1] == id;
    add_safepoint(invoke, is_landing_pad ? Outcome::Throws : Outcome::Returns);
  }
  for (const ValueId instruction : function.blocks[id].instructions) {
    const Opcode opcode = function[instruction].opcode;
    if (opcode != Opcode::Phi) {
      const std::span<const ValueId> operands = function.operands(instruction);
      for (std::uint32_t i = 0; i < operands.size(); ++i) add_use(operands[i], {instruction, i});
    }
    if (call_number(instruction) == no_index) {
      add_definition(instruction);
    } else if (opcode == Opcode::Call) {
      add_safepoint(instruction, Outcome::Returns);
    }
  }
  for (const UseSite& input : phi_inputs_[block_]) {
    add_use(function.operands(input.user)[input.operand], input);
  }

  view.end_safepoint = safepoints_.size();
  view.end_use = uses_.size();
  blocks_.push_back(view);
}

// A call's arguments are used before its safepoint, and its result is defined after. So neither is
// a root on that account: keeping the arguments up to date is the callee's business.
void ReferenceFlow::add_safepoint(ValueId call, Outcome outcome) {
  for (const ValueId base : bases_[safepoints_.size()]) add_use(base, {call, 0, UseRole::Base});
  safepoints_.push_back({.is_on_unwind_edge = outcome == Outcome::Throws});
  safepoint_calls_.push_back(call_numbers_[call]);
  if (outcome == Outcome::Throws) return;
  for (const ValueId value : function_->call_operands(call).deopt) {
    add_use(value, {call, 0, UseRole::Deopt});
  }
  add_definition(call);
}

void ReferenceFlow::add_definition(ValueId value) {
  if (!module_.types[(*function_)[value].type].is_relocatable()) return;
  reference_numbers_[value] = references_.size();
  references_.push_back({here()});
  reference_values_.push_back(value);
}

// Blocks are in reverse postorder, so a reference has its number before any use is met.
void ReferenceFlow::add_use(ValueId value, UseSite site) {
  if (!value.is_local() || reference_numbers_[value] == no_index) return;
  uses_.push_back({reference_numbers_[value], here()});
  sites_.push_back(site);
}

}  // namespace rootwalk::passes
