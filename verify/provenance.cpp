#include "verify/provenance.h"

#include <algorithm>
#include <optional>
#include <span>

namespace rootwalk::verify {

using machine::BlockId;
using machine::Opcode;
using machine::Operand;
using machine::Role;
using machine::VirtualId;
using Kind = ReferenceSource::Kind;

namespace {

// These carry a value from one place to another, and define nothing new.
bool is_added_by_allocation(Opcode opcode) {
  return opcode == Opcode::Move || opcode == Opcode::Spill || opcode == Opcode::Reload ||
         opcode == Opcode::Materialize;
}

bool has_statepoint_of_its_own(const ir::Function& function) {
  return std::ranges::any_of(function.values, [&](const ir::Value& value) {
    return value.is_call() && function.calls[value.call].is_statepoint && value.block &&
           value.suffix != ir::Suffix::Token;
  });
}

}  // namespace

Provenance::Provenance(const Code& code, const Safepoints& safepoints)
    : code_(code),
      has_written_statepoints_(has_statepoint_of_its_own(code.ir_function)),
      block_times_(code.function.blocks.size()),
      lineages_(code.function.virtuals.size()) {
  fixed_ = add(Kind::Fixed, 0);
  unknown_ = add(Kind::Unknown, 0);
  // In this order a definition comes before all its uses but those on edges, which wait till last.
  for (const BlockId block : code.order()) follow_block(block, safepoints);
  close_merges();
  find_what_moves();
}

void Provenance::follow_block(BlockId block, const Safepoints& safepoints) {
  block_times_[block] = ++time_;
  const std::span<const VirtualId> parameters = code_.function.parameters(block);
  for (std::uint32_t i = 0; i < parameters.size(); ++i) {
    if (!code_.function.virtuals[parameters[i]].is_reference) continue;
    define(parameters[i], open_merge({.block = block, .parameter = i}));
  }
  for (const Point point : code_.points_of(block)) {
    const machine::Instruction& instruction = code_.at(point);
    if (instruction.opcode == Opcode::Call) {
      for (const Pair& pair : safepoints[instruction.call].pairs) {
        pairs_.push_back({point, &pair, claimed(block, pair.base), claimed(block, pair.derived)});
      }
    }
    if (!is_added_by_allocation(instruction.opcode)) follow(block, instruction);
  }
}

void Provenance::define(VirtualId value, Lineage lineage) {
  lineages_[value] = lineage;
  definitions_.emplace_back(value, lineage.source);
}

Lineage Provenance::add(Kind kind, std::uint32_t time) {
  return {sources_.add({.kind = kind, .time = time})};
}

Lineage Provenance::open_merge(OpenMerge merge) {
  merge.source = add(Kind::Merge, block_times_[merge.block]).source;
  open_merges_.push_back(merge);
  return {merge.source};
}

Lineage Provenance::lineage_of(VirtualId value) const {
  if (!value || code_.function.virtuals[value].is_constant()) return fixed_;
  return lineages_[value].source ? lineages_[value] : unknown_;
}

// A slot that its block hasn't stored to holds what the edges into the block bring.
Lineage Provenance::in_slot(BlockId block, Place slot) {
  const auto [entry, is_new] = slots_.try_emplace({block, slot});
  if (is_new) entry->second = open_merge({.block = block, .slot = slot});
  return entry->second;
}

Lineage Provenance::claimed(BlockId block, const Claim& claim) {
  if (claim.is_constant) return fixed_;
  return claim.name.value ? lineage_of(claim.name.value) : in_slot(block, claim.place);
}

void Provenance::follow(BlockId block, const machine::Instruction& instruction) {
  const std::span<const Operand> operands = code_.function.operands(instruction);
  const std::optional<Place> slot =
      code_.has_root_slot_operand(instruction) ? code_.frame_operand(instruction) : std::nullopt;
  if (slot && instruction.opcode == Opcode::Store) {
    slots_[{block, *slot}] = instruction.has_immediate ? fixed_ : lineage_of(operands[0].value);
    // The second lane of a vector that is stored whole has no virtual register to follow.
    if (instruction.size == 16) slots_[{block, *slot + 8}] = unknown_;
    return;
  }
  for (const Operand& result : operands) {
    if (result.role != Role::Result) break;
    if (!code_.function.virtuals[result.value].is_reference) continue;
    if (slot) {
      define(result.value, instruction.opcode == Opcode::Load ? in_slot(block, *slot) : unknown_);
    } else if (!code_.derives_reference(instruction)) {
      define(result.value, add(Kind::Base, ++time_));
    } else if (instruction.opcode == Opcode::ConditionalMove) {
      define(result.value, choice_of(instruction));
    } else {
      define(result.value, derivation_of(instruction));
    }
  }
}

Lineage Provenance::choice_of(const machine::Instruction& move) {
  if (move.has_memory()) return unknown_;
  const std::span<const Operand> operands = code_.function.operands(move);
  const Lineage lineage = add(Kind::Choice, ++time_);
  ReferenceSource& choice = sources_[lineage.source];
  choice.condition = move.condition;
  choice.inputs = {lineage_of(operands[1].value), lineage_of(operands[2].value)};

  // A lane that a variable names is read or written by a conditional move for each lane.
  if (move.origin.is_local()) {
    const ir::Opcode opcode = code_.ir_function[move.origin].opcode;
    const std::span<const ir::ValueId> ir_operands = code_.ir_function.operands(move.origin);
    if (opcode == ir::Opcode::ExtractElement) choice.lane_read = ir_operands[1];
    if (opcode == ir::Opcode::InsertElement) choice.lane_written = ir_operands[2];
  }
  return lineage;
}

// Of a copy, or of arithmetic. The result is derived from the one reference among the inputs.
Lineage Provenance::derivation_of(const machine::Instruction& instruction) {
  const std::span<const Operand> inputs = code_.function.operands(instruction).subspan(1);
  // The registers of an address lead to memory, unless the address itself is the result.
  const bool is_lea = instruction.opcode == Opcode::Lea;
  VirtualId parent;
  for (const Operand& input : inputs) {
    if (is_address(input) != is_lea || !code_.function.virtuals[input.value].is_reference) continue;
    if (parent) return unknown_;
    parent = input.value;
  }
  if (!parent) return made_from_numbers(instruction);
  if (has_written_statepoints_ && may_undo_offset(instruction)) return unknown_;

  const bool reads_memory = instruction.has_memory() && !is_lea;
  const bool adds_nothing = inputs.size() == 1 && !reads_memory &&
                            instruction.opcode != Opcode::And && instruction.immediate == 0 &&
                            instruction.address.offset == 0;
  const Lineage lineage = lineage_of(parent);
  return {lineage.source, lineage.has_offset || !adds_nothing};
}

// Whether it masks or subtracts, as taking a tag off a pointer does.
bool Provenance::may_undo_offset(const machine::Instruction& instruction) const {
  const auto is_negative = [&](const Operand& operand) {
    return code_.function.virtuals[operand.value].recipe.value < 0;
  };
  return instruction.opcode == Opcode::And || instruction.opcode == Opcode::Sub ||
         instruction.immediate < 0 || instruction.address.offset < 0 ||
         std::ranges::any_of(code_.function.operands(instruction), is_negative);
}

// Of a reference that has no reference among the registers that it is made from.
Lineage Provenance::made_from_numbers(const machine::Instruction& instruction) {
  const auto& virtuals = code_.function.virtuals;
  const std::span<const Operand> operands = code_.function.operands(instruction);
  if (instruction.opcode == Opcode::Copy) {
    if (virtuals[operands[1].value].is_constant()) return fixed_;
  } else if (instruction.opcode == Opcode::Lea) {
    if (instruction.address.kind != machine::AddressKind::Registers) return fixed_;
  } else if (instruction.has_memory()) {
    return unknown_;
  }
  // Address arithmetic whose pointer is gone had a constant for one. Anything else is a cast.
  const ir::ValueId origin = virtuals[operands[0].value].origin;
  const bool is_address_arithmetic =
      origin.is_local() && code_.ir_function[origin].opcode == ir::Opcode::GetElementPtr;
  return is_address_arithmetic ? fixed_ : add(Kind::Base, ++time_);
}

// Closing a merge for a slot may open others, further up.
void Provenance::close_merges() {
  while (!open_merges_.empty()) {
    const OpenMerge merge = open_merges_.back();
    open_merges_.pop_back();
    for (const IncomingEdge& incoming : code_.edges_into(merge.block)) {
      const Lineage input =
          merge.parameter == no_index
              ? in_slot(incoming.from, merge.slot)
              : lineage_of(code_.function.arguments(*incoming.edge)[merge.parameter]);
      sources_[merge.source].inputs.push_back(input);
    }
  }
}

// A source may move if a base, or something unknown, is among all that leads to it.
void Provenance::find_what_moves() {
  std::vector<Groups<SourceId>::Entry> uses;
  std::vector<SourceId> worklist;
  for (const SourceId id : sources_.ids()) {
    for (const Lineage input : sources_[id].inputs) uses.emplace_back(input.source.index, id);
    if (sources_[id].kind == Kind::Base || id == unknown_.source) worklist.push_back(id);
  }
  const Groups<SourceId> users(sources_.size(), uses);
  while (!worklist.empty()) {
    const SourceId id = worklist.back();
    worklist.pop_back();
    if (std::exchange(sources_[id].may_move, true)) continue;
    worklist.insert(worklist.end(), users[id.index].begin(), users[id.index].end());
  }

  for (const VirtualId id : lineages_.ids()) {
    const bool is_reference = code_.function.virtuals[id].is_reference;
    may_move_.add(is_reference && sources_[lineage_of(id).source].may_move);
  }
  // A block that allocation has copied defines its values once more.
  for (const auto& [value, source] : definitions_) {
    if (sources_[source].may_move) may_move_[value] = true;
  }
}

}  // namespace rootwalk::verify
