#include "passes/rewrite/reference_flow.h"

#include "ir/edit.h"
#include "ir/graph.h"
#include "passes/basics/check_answer.h"

namespace rootwalk::passes {

using namespace ir;

void ReferenceFlow::start(const Function& function, std::span<const ValueId> calls) {
  function_ = &function;
  order_ = reverse_postorder(control_flow_graph(function));
  const std::uint32_t count = order_.size();
  block_numbers_.assign(function.blocks.size());
  for (std::uint32_t number = 0; number < count; ++number) block_numbers_[block(number)] = number;

  pairs_.clear();
  for (std::uint32_t from = 0; from < count; ++from) {
    for (const BlockId to : function.successors(block(from))) {
      pairs_.emplace_back(from, block_numbers_[to]);
    }
  }
  successors_.assign(count, pairs_);
  for (auto& [from, to] : pairs_) std::swap(from, to);
  predecessors_.assign(count, pairs_);

  call_numbers_.assign(function.values.size(), no_index);
  invoke_before_.assign(function.blocks.size());
  safepoint_count_ = 0;
  for (std::uint32_t number = 0; number < calls.size(); ++number) {
    const ValueId call = calls[number];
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
  for (const ValueId parameter : IdRange<ValueId>{function_->parameter_count}) {
    add_definition(parameter);
  }
  for (std::uint32_t number = 0; number < order_.size(); ++number) scan_block(number);

  pairs_.clear();
  for (std::uint32_t use = 0; use < uses_.size(); ++use) {
    pairs_.emplace_back(uses_[use].reference, use);
  }
  uses_of_.assign(references_.size(), pairs_);
  for (std::uint32_t i = 0; i < references_.size(); ++i) references_[i].uses = uses_of_[i];
}

void ReferenceFlow::group_phi_inputs() {
  phi_pairs_.clear();
  for (const BlockId block : function_->layout) {
    for (const ValueId phi : phis_of(*function_, block)) {
      if (!module_.types[(*function_)[phi].type].is_relocatable()) continue;
      const std::span<const BlockId> sources = function_->targets(phi);
      for (std::uint32_t i = 0; i < sources.size(); ++i) {
        phi_pairs_.emplace_back(block_numbers_[sources[i]], UseSite{phi, i});
      }
    }
  }
  phi_inputs_.assign(order_.size(), phi_pairs_);
}

void ReferenceFlow::scan_block(std::uint32_t number) {
  const Function& function = *function_;
  block_ = number;
  steps::FlowBlock view{predecessors_[number], successors_[number]};
  view.first_safepoint = safepoints_.size();
  view.first_use = uses_.size();

  if (const ValueId invoke = invoke_before_[block(number)]) {
    add_safepoint(invoke, function.targets(invoke)[1] == block(number));
  }
  for (const ValueId instruction : function.blocks[block(number)].instructions) {
    const Opcode opcode = function[instruction].opcode;
    if (opcode != Opcode::Phi) {
      const std::span<const ValueId> operands = function.operands(instruction);
      for (std::uint32_t i = 0; i < operands.size(); ++i) add_use(operands[i], {instruction, i});
    }
    if (call_number(instruction) == no_index) {
      add_definition(instruction);
    } else if (opcode == Opcode::Call) {
      add_safepoint(instruction, false);
    }
  }
  for (const UseSite& input : phi_inputs_[number]) {
    add_use(function.operands(input.user)[input.operand], input);
  }

  view.end_safepoint = safepoints_.size();
  view.end_use = uses_.size();
  blocks_.push_back(view);
}

// A call's arguments are used before its safepoint, and its result is defined after. So neither is
// a root on that account: keeping the arguments up to date is the callee's business.
void ReferenceFlow::add_safepoint(ValueId call, bool is_on_unwind_edge) {
  for (const ValueId base : bases_[safepoints_.size()]) add_use(base, {call, 0, UseRole::Base});
  safepoints_.push_back({is_on_unwind_edge});
  safepoint_calls_.push_back(call_numbers_[call]);
  if (is_on_unwind_edge) return;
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

void ReferenceFlow::add_use(ValueId value, UseSite site) {
  if (!value.is_local() || reference_numbers_[value] == no_index) return;
  uses_.push_back({reference_numbers_[value], here()});
  sites_.push_back(site);
}

void ReferenceFlow::find_liveness(decltype(&steps::find_liveness) step) {
  liveness_.live_in.clear();
  liveness_.live_out.clear();
  liveness_.across.clear();
  step(view(), liveness_);

  const auto check = [&](std::span<const steps::LiveFact> facts, std::size_t places) {
    for (const steps::LiveFact& fact : facts) {
      check_answer(fact.place < places && fact.reference < references_.size(), "liveness",
                   "named a block, safepoint or reference that doesn't exist");
    }
  };
  check(liveness_.live_in, blocks_.size());
  check(liveness_.live_out, blocks_.size());
  check(liveness_.across, safepoints_.size());
}

steps::LiveSets ReferenceFlow::live_sets() {
  group_facts(liveness_.live_in, blocks_.size(), live_in_, live_in_sets_);
  group_facts(liveness_.across, safepoints_.size(), across_, across_sets_);
  return {live_in_sets_, across_sets_};
}

void ReferenceFlow::group_facts(std::span<const steps::LiveFact> facts, std::uint32_t places,
                                Numbers& groups,
                                std::vector<std::span<const std::uint32_t>>& sets) {
  pairs_.clear();
  for (const steps::LiveFact& fact : facts) pairs_.emplace_back(fact.place, fact.reference);
  groups.assign(places, pairs_);
  sets.clear();
  for (std::uint32_t place = 0; place < places; ++place) sets.push_back(groups[place]);
}

}  // namespace rootwalk::passes
