#include "isel/statepoints/families.h"

#include "ir/dominators.h"
#include "ir/graph.h"

namespace rootwalk::isel {
namespace {

using ir::Opcode;
using ValueKind = steps::SlotValue::Kind;

// An *era* is a stretch of the program that no statepoint interrupts. Each statepoint begins one,
// and so does each block where different eras meet. A value is stale exactly where it is used
// outside the era of its definition.
class Eras {
 public:
  Eras(const Context& context, const RecordedCalls& recorded)
      : context_(context),
        block_count_(static_cast<std::uint32_t>(context.order.size())),
        at_exit_(block_count_) {
    std::vector<ir::Graph::Edge> edges{{0, 1}};
    for (std::uint32_t block = 0; block < block_count_; ++block) at_exit_[block] = 1 + block;
    for (std::uint32_t number = 0; number < recorded.calls.size(); ++number) {
      const ValueId call = recorded.calls[number];
      if (!context.function().is_statepoint(call)) continue;
      edges.emplace_back(0, after(number));
      at_exit_[place(context[call].block)] = after(number);
    }
    for (const ir::BlockId block : context.order) {
      for (const ir::BlockId successor : context.function().successors(block)) {
        edges.emplace_back(at_exit_[place(block)], 1 + place(successor));
      }
    }
    era_ = ir::find_originals(ir::Graph(after(recorded.calls.size()), edges));
  }

  std::uint32_t at_entry(ir::BlockId block) const { return era_[1 + place(block)]; }
  std::uint32_t at_exit(ir::BlockId block) const { return era_[at_exit_[place(block)]]; }
  std::uint32_t after(std::uint32_t statepoint) const { return 1 + block_count_ + statepoint; }

 private:
  std::uint32_t place(ir::BlockId block) const { return context_.block_of[block].index; }

  const Context& context_;
  std::uint32_t block_count_;
  std::vector<ir::Node> at_exit_;
  std::vector<ir::Node> era_;
};

}  // namespace

void Families::begin(Context& context, const RecordedCalls& recorded) {
  context_ = &context;
  recorded_ = &recorded;
  ids.clear();
  values.clear();
  inputs.clear();
  number_of_.assign(context.values.size(), no_index);
}

std::uint32_t Families::add(ValueId value) {
  const auto number = static_cast<std::uint32_t>(ids.size());
  const bool is_constant = context_->is_constant(value);
  if (!is_constant) {
    if (number_of_[value] != no_index) return number_of_[value];
    number_of_[value] = number;
  }
  ids.push_back(value);
  values.push_back({.size = context_->shape_of(value).slot_size, .may_have_home = !is_constant});
  return number;
}

void Families::add_inputs(std::uint32_t number) {
  const ValueId id = ids[number];
  if (context_->is_constant(id)) return;
  const ir::Function& function = context_->function();
  const ir::Value& value = function[id];
  if (!context_->module.types[value.type].is_relocatable() && value.opcode != Opcode::GcRelocate) {
    return;
  }
  const auto first = static_cast<std::uint32_t>(inputs.size());
  const auto operands = function.operands(id);
  ValueKind kind = ValueKind::Other;
  if (value.opcode == Opcode::GcRelocate) {
    kind = ValueKind::Relocate;
    const ValueId statepoint = recorded_->calls[context_->values[id].statepoint];
    inputs.push_back(add(function.call_operands(statepoint).live[value.derived_index]));
  } else if (value.opcode == Opcode::BitCast) {
    kind = ValueKind::Bitcast;
    inputs.push_back(add(operands[0]));
  } else if (value.opcode == Opcode::Phi) {
    kind = ValueKind::Phi;
    for (std::size_t index = 0; index < operands.size(); ++index) {
      if (context_->block_of[function.targets(id)[index]]) inputs.push_back(add(operands[index]));
    }
  }
  values[number].kind = kind;
  values[number].first_input = first;
  values[number].input_count = static_cast<std::uint32_t>(inputs.size()) - first;
}

void Families::find() {
  const ir::Function& function = context_->function();
  for (const ir::BlockId block : context_->order) {
    for (const ValueId id : function.blocks[block].instructions) {
      const ir::Value& value = function[id];
      const bool is_merge =
          value.opcode == Opcode::Phi && context_->module.types[value.type].is_relocatable();
      if (is_merge || (value.opcode == Opcode::GcRelocate && !context_->is_constant(id))) add(id);
    }
  }

  // Value n is node n + 1 of the flow graph. Adding inputs lengthens the list as we go.
  std::vector<ir::Graph::Edge> flow;
  flow.reserve(2 * ids.size());
  for (std::uint32_t number = 0; number < ids.size(); ++number) {
    add_inputs(number);
    const steps::SlotValue& value = values[number];
    if (value.kind != ValueKind::Relocate && value.kind != ValueKind::Phi) {
      flow.emplace_back(0, number + 1);
      continue;
    }
    for (std::uint32_t index = 0; index < value.input_count; ++index) {
      flow.emplace_back(inputs[value.first_input + index] + 1, number + 1);
    }
  }
  const auto originals = ir::find_originals(ir::Graph(ids.size() + 1, flow));
  for (std::uint32_t number = 0; number < ids.size(); ++number) {
    values[number].family = originals[number + 1] - 1;
  }
  forbid_stale_members();
}

void Families::forbid_stale_members() {
  const ir::Function& function = context_->function();
  const Eras eras(*context_, *recorded_);
  std::vector<std::uint32_t> defined_in(ids.size(), eras.at_entry(ir::entry_block));
  const auto use = [&](ValueId value, std::uint32_t era) {
    if (!value.is_local() || number_of_[value] == no_index) return;
    const bool can_move =
        context_->module.types[context_->module.types.lane_type(function[value].type)].kind ==
        ir::TypeKind::Pointer;
    if (can_move && defined_in[number_of_[value]] != era) forbid_home(number_of_[value]);
  };

  for (const ir::BlockId block : context_->order) {
    std::uint32_t era = eras.at_entry(block);
    for (const ValueId id : function.blocks[block].instructions) {
      const Opcode opcode = function[id].opcode;
      const std::uint32_t statepoint = context_->values[id].statepoint;
      if (opcode != Opcode::Phi) {
        for (const ValueId operand : function.operands(id)) use(operand, era);
      }
      if (function.is_statepoint(id)) era = eras.after(statepoint);
      if (number_of_[id] == no_index) continue;
      const bool is_projection = opcode == Opcode::GcRelocate || opcode == Opcode::GcResult;
      defined_in[number_of_[id]] = is_projection ? eras.after(statepoint) : era;
    }
  }
  // A phi's input may be defined later in the order, and is used at the end of its own block.
  for (const ir::BlockId block : context_->order) {
    for (const ValueId id : function.blocks[block].instructions) {
      if (function[id].opcode != Opcode::Phi) break;
      const auto sources = function.targets(id);
      for (std::size_t index = 0; index < sources.size(); ++index) {
        if (!context_->block_of[sources[index]]) continue;
        use(function.operands(id)[index], eras.at_exit(sources[index]));
      }
    }
  }
}

void Families::settle() {
  for (steps::SlotValue& value : values) value.may_have_home = values[value.family].may_have_home;
}

}  // namespace rootwalk::isel
