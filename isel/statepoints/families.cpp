#include "isel/statepoints/families.h"

#include <algorithm>

#include "ir/dominators.h"
#include "ir/graph.h"
#include "isel/statepoints/stale_values.h"

namespace rootwalk::isel {

using ir::Opcode;
using MemberKind = steps::SlotValue::Kind;

void Families::find(std::span<const Statepoint> statepoints) {
  member_of_.assign(context_.values.size(), no_index);
  ids_.clear();
  members_.clear();
  inputs_.clear();

  for (const Statepoint& statepoint : statepoints) {
    for (RecordedValue& value : statepoint.values) {
      if (!value.is_fixed()) value.member = add(value.value);
    }
  }
  add_relocates_and_phis();
  // The inputs become members too, so the list grows as we go through it.
  for (std::uint32_t member = 0; member < member_count(); ++member) add_inputs(member, statepoints);

  find_originals();
  decide_on_homes(statepoints);
  shares_virtual_.assign(member_count(), false);
}

// Returns the value's number. A constant is made afresh wherever it is wanted, so it gets a new
// number each time, and no home.
std::uint32_t Families::add(ValueId value) {
  const std::uint32_t member = member_count();
  const bool is_constant = context_.is_constant(value);
  if (!is_constant) {
    if (member_of_[value] != no_index) return member_of_[value];
    member_of_[value] = member;
  }
  ids_.push_back(value);
  const bool may_have_home = !is_constant && !is_extended_in_record(context_.type_of(value));
  members_.push_back({.size = context_.shape_of(value).slot_size, .may_have_home = may_have_home});
  return member;
}

// These may belong to a family even if no later statepoint records them.
void Families::add_relocates_and_phis() {
  const ir::Function& function = context_.function();
  for (const ir::BlockId block : context_.order) {
    for (const ValueId id : function.blocks[block].instructions) {
      const Opcode opcode = function[id].opcode;
      if (opcode == Opcode::Phi && context_.type_of(id).is_relocatable()) add(id);
      if (opcode == Opcode::GcRelocate && !context_.is_constant(id)) add(id);
    }
  }
}

// Notes where a relocate, a bitcast or a phi gets its bits from.
void Families::add_inputs(std::uint32_t member, std::span<const Statepoint> statepoints) {
  const ValueId id = ids_[member];
  if (context_.is_constant(id)) return;
  const ir::Function& function = context_.function();
  const ir::Value& value = function[id];
  if (value.opcode != Opcode::GcRelocate && !context_.type_of(id).is_relocatable()) return;

  const auto first = static_cast<std::uint32_t>(inputs_.size());
  const std::span<const ValueId> operands = function.operands(id);
  if (value.opcode == Opcode::GcRelocate) {
    members_[member].kind = MemberKind::Relocate;
    inputs_.push_back(add(statepoints[context_.values[id].statepoint].derived_of(value).value));
  } else if (value.opcode == Opcode::BitCast) {
    members_[member].kind = MemberKind::Bitcast;
    inputs_.push_back(add(operands[0]));
  } else if (value.opcode == Opcode::Phi) {
    members_[member].kind = MemberKind::Phi;
    const std::span<const ir::BlockId> sources = function.targets(id);
    for (std::size_t index = 0; index < operands.size(); ++index) {
      if (context_.is_reachable(sources[index])) inputs_.push_back(add(operands[index]));
    }
    // A switch can bring one value along hundreds of edges, and a search would try it for each.
    std::sort(inputs_.begin() + first, inputs_.end());
    inputs_.erase(std::unique(inputs_.begin() + first, inputs_.end()), inputs_.end());
  }
  members_[member].first_input = first;
  members_[member].input_count = static_cast<std::uint32_t>(inputs_.size()) - first;
}

// Values flow through relocates and phis, and any other member is a source. Member n is node n + 1
// of that graph, since ir::find_originals keeps node 0 for itself.
void Families::find_originals() {
  std::vector<ir::Graph::Edge> flow;
  flow.reserve(members_.size() + inputs_.size());
  for (std::uint32_t member = 0; member < member_count(); ++member) {
    const steps::SlotValue& value = members_[member];
    if (value.kind != MemberKind::Relocate && value.kind != MemberKind::Phi) {
      flow.emplace_back(0, member + 1);
      continue;
    }
    for (const std::uint32_t input : inputs().subspan(value.first_input, value.input_count)) {
      flow.emplace_back(input + 1, member + 1);
    }
  }
  const std::vector<ir::Node> originals = ir::find_originals(ir::Graph(member_count() + 1, flow));
  for (std::uint32_t member = 0; member < member_count(); ++member) {
    members_[member].family = originals[member + 1] - 1;
  }
}

// There are two ways to want two members at once. Each is held against the family's original, and
// the others then take their answer from it.
void Families::decide_on_homes(std::span<const Statepoint> statepoints) {
  // One member is still in use after a statepoint has made the next.
  for (const ValueId stale : find_stale_values(context_, statepoints)) {
    const std::uint32_t member = member_of_[stale];
    if (member != no_index) members_[members_[member].family].may_have_home = false;
  }

  // One statepoint records two of them. They are then two roots, and each needs its own slot.
  std::vector<ValueId> last_recorded_by(member_count());
  for (const Statepoint& statepoint : statepoints) {
    for (const RecordedValue& value : statepoint.values) {
      if (value.is_fixed()) continue;
      const std::uint32_t family = family_of(value);
      if (last_recorded_by[family] == statepoint.call) members_[family].may_have_home = false;
      last_recorded_by[family] = statepoint.call;
    }
  }

  for (steps::SlotValue& member : members_) {
    member.may_have_home = members_[member.family].may_have_home;
  }
}

void Families::share_virtual(const RecordedValue& value, SlotId home) {
  const bool is_first_time = !shares_virtual_[family_of(value)];
  shares_virtual_[family_of(value)] = true;
  const ValueId original = original_of(value);
  if (is_first_time) context_.note_use_of_virtual(original);

  // Hand-written statepoints may relocate a pointer whose type doesn't say that it is a reference.
  // It is one if any of them does.
  const bool is_every_part_a_root = value.is_root && !context_.type_of(original).is_aggregate();
  const std::vector<Part>& parts = context_.shape_of(original).parts;
  for (std::uint32_t index = 0; index < parts.size(); ++index) {
    const VirtualId id = context_.virtual_of(original, index);
    machine::Virtual& shared = context_.out().virtuals[id];
    if (is_first_time) shared.slot = home;
    shared.slot_offset = parts[index].slot_offset;
    shared.is_reference |= is_every_part_a_root;
  }
}

void Families::rename_members() {
  for (std::uint32_t member = 0; member < member_count(); ++member) {
    const std::uint32_t family = members_[member].family;
    if (member == family || !shares_virtual_[family]) continue;
    ValueInfo& info = context_.values[ids_[member]];
    info.first_virtual = context_.values[ids_[family]].first_virtual;
    info.needs_no_code = true;
  }
}

}  // namespace rootwalk::isel
