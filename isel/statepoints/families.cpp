// Finds *families*. A value's *original* is the value that it is a relocation of, through any
// number of statepoints and phis, and an original with all its relocations is a family:
//
//     loop:
//       %p.merged = phi [%p, %entry], [%p.relocated, %loop]     ; the original of both is %p
//       ...
//       %p.relocated = gc.relocate of %p.merged
//
// To the collector a family is one variable. If it is given one virtual register and one home slot,
// its relocates and phis need no code at all. That is sound as long as no two members are wanted at
// once. The rewrite never wants that, but hand-written IR may, and then the family gets no home.

#include <algorithm>

#include "ir/epochs.h"
#include "ir/graph.h"
#include "isel/statepoints/plan.h"

namespace rootwalk::isel {
namespace {

using ir::Opcode;
using MemberKind = steps::SlotValue::Kind;

// Returns the value's number. A constant is made afresh wherever it is wanted, so it gets a new
// number each time, and no home.
std::uint32_t add_member(Context& context, Families& families, ValueId value) {
  const std::uint32_t member = families.member_count();
  const bool is_constant = context.is_constant(value);
  if (!is_constant) {
    if (families.member_of[value] != no_index) return families.member_of[value];
    families.member_of[value] = member;
  }
  families.ids.push_back(value);
  families.members.push_back(
      {.size = context.shape_of(value).slot_size,
       .may_have_home = !is_constant && !is_extended_in_record(context.type_of(value))});
  return member;
}

// Notes where a relocate, a bitcast or a phi gets its bits from, and makes those values members.
void add_inputs(Context& context, const StatepointPlan& plan, Families& families,
                std::uint32_t member) {
  const ValueId id = families.ids[member];
  if (context.is_constant(id)) return;
  const ir::Function& function = context.function();
  const ir::Value& value = function[id];
  if (value.opcode != Opcode::GcRelocate && !context.type_of(id).is_relocatable()) return;

  std::vector<std::uint32_t>& inputs = families.inputs;
  const auto first = static_cast<std::uint32_t>(inputs.size());
  const auto add = [&](ValueId input) { inputs.push_back(add_member(context, families, input)); };
  const std::span<const ValueId> operands = function.operands(id);
  if (value.opcode == Opcode::GcRelocate) {
    families.members[member].kind = MemberKind::Relocate;
    add(plan[context.values[id].statepoint].derived_of(value).value);
  } else if (value.opcode == Opcode::BitCast) {
    families.members[member].kind = MemberKind::Bitcast;
    add(operands[0]);
  } else if (value.opcode == Opcode::Phi) {
    families.members[member].kind = MemberKind::Phi;
    const std::span<const ir::BlockId> sources = function.targets(id);
    for (std::size_t index = 0; index < operands.size(); ++index) {
      if (context.is_reachable(sources[index])) add(operands[index]);
    }
    // A switch can bring one value along hundreds of edges, and a search would try it for each.
    std::sort(inputs.begin() + first, inputs.end());
    inputs.erase(std::unique(inputs.begin() + first, inputs.end()), inputs.end());
  }
  families.members[member].first_input = first;
  families.members[member].input_count = static_cast<std::uint32_t>(inputs.size()) - first;
}

// Values flow through relocates and phis. Any other member, even a bitcast, is its own original.
void find_originals(Families& families) {
  ir::CopyGraph copies;
  copies.reserve(families.members.size() + families.inputs.size());
  for (std::uint32_t member = 0; member < families.member_count(); ++member) {
    const steps::SlotValue& value = families.members[member];
    if (value.kind != MemberKind::Relocate && value.kind != MemberKind::Phi) {
      copies.add_source(member);
      continue;
    }
    for (std::uint32_t index = 0; index < value.input_count; ++index) {
      copies.add_copy(families.inputs[value.first_input + index], member);
    }
  }
  const std::vector<ir::Node> originals = copies.find_originals(families.member_count());
  for (std::uint32_t member = 0; member < families.member_count(); ++member) {
    families.members[member].family = originals[member];
  }
}

// A gc.relocate or gc.result is as old as its statepoint, however much later it is written.
ValueId birth_of(const Context& context, const StatepointPlan& plan, ValueId value) {
  const Opcode opcode = context[value].opcode;
  if (opcode != Opcode::GcRelocate && opcode != Opcode::GcResult) return value;
  const std::uint32_t statepoint = context.values[value].statepoint;
  return statepoint == no_index ? value : plan[statepoint].call;
}

// The first way to want two members at once: one is still in use after a statepoint has made the
// next. It is legal to compare two stale pointers, for one. Such a value must keep its old bits
// while its relocation gets new ones, so the two can't share a register or a slot.
//
// A value is stale exactly where it is used outside the epoch of its definition (ir/epochs.h).
void deny_homes_to_stale_values(const Context& context, const StatepointPlan& plan,
                                Families& families) {
  const ir::Function& function = context.function();
  const ir::Types& types = context.module.types;
  std::vector<ValueId> relocating;  // A plain call with a record relocates nothing.
  relocating.reserve(plan.size());
  for (const Statepoint& statepoint : plan) {
    if (function.is_statepoint(statepoint.call)) relocating.push_back(statepoint.call);
  }
  const ir::Epochs epochs(function, ir::control_flow_graph(function), relocating);

  for (const ir::BlockId block : context.order) {
    for (const ValueId user : function.blocks[block].instructions) {
      const bool is_phi = function[user].opcode == Opcode::Phi;
      const std::span<const ValueId> operands = function.operands(user);
      for (std::size_t index = 0; index < operands.size(); ++index) {
        const ValueId value = operands[index];
        if (!value.is_local() || families.member_of[value] == no_index) continue;
        // Any address space counts, since hand-written statepoints may relocate pointers of any.
        if (types[types.lane_type(function[value].type)].kind != ir::TypeKind::Pointer) continue;
        // A phi uses each input at the end of the block that it comes from.
        const ir::Epoch used =
            is_phi ? epochs.at_end(function.targets(user)[index]) : epochs.before(user);
        if (!used || used == epochs.after(birth_of(context, plan, value))) continue;
        families.members[families.members[families.member_of[value]].family].may_have_home = false;
      }
    }
  }
}

// The second: one statepoint records both. They are then two roots, and each needs its own slot.
void deny_homes_to_repeated_roots(const StatepointPlan& plan, Families& families) {
  std::vector<ValueId> last_recorded_by(families.member_count());
  for (const Statepoint& statepoint : plan) {
    for (const RecordedValue& value : statepoint.values) {
      if (value.is_fixed()) continue;
      const std::uint32_t family = families.family_of(value);
      if (last_recorded_by[family] == statepoint.call) {
        families.members[family].may_have_home = false;
      }
      last_recorded_by[family] = statepoint.call;
    }
  }
}

}  // namespace

Families find_families(Context& context, StatepointPlan& plan) {
  const ir::Function& function = context.function();
  Families families;
  families.member_of.assign(context.values.size(), no_index);
  families.ids.reserve(context.values.size());
  families.members.reserve(context.values.size());
  families.inputs.reserve(context.values.size());
  for (Statepoint& statepoint : plan) {
    for (RecordedValue& value : statepoint.values) {
      if (!value.is_fixed()) value.member = add_member(context, families, value.value);
    }
  }
  // A relocate or a phi may belong to a family even if no later statepoint records it.
  for (const ir::BlockId block : context.order) {
    for (const ValueId id : function.blocks[block].instructions) {
      const Opcode opcode = function[id].opcode;
      if ((opcode == Opcode::Phi && context.type_of(id).is_relocatable()) ||
          (opcode == Opcode::GcRelocate && !context.is_constant(id))) {
        add_member(context, families, id);
      }
    }
  }
  // The inputs become members too, so the list grows as we go through it.
  for (std::uint32_t member = 0; member < families.member_count(); ++member) {
    add_inputs(context, plan, families, member);
  }
  find_originals(families);

  // These two deny a home to the original, and the other members take their answer from it.
  deny_homes_to_stale_values(context, plan, families);
  deny_homes_to_repeated_roots(plan, families);
  for (steps::SlotValue& member : families.members) {
    member.may_have_home = families.members[member.family].may_have_home;
  }
  families.shares_virtual.resize(families.member_count());
  return families;
}

void share_virtual(Context& context, Families& families, const RecordedValue& value, SlotId home) {
  const bool is_first_time = !families.shares_virtual[families.family_of(value)];
  families.shares_virtual[families.family_of(value)] = true;
  const ValueId original = families.original_of(value);
  if (is_first_time) context.note_use_of_virtual(original);

  // Hand-written statepoints may relocate a pointer whose type doesn't say that it is a reference.
  // We take it for one if any statepoint has it as a root.
  const bool is_every_part_a_root = value.is_root && !context.type_of(original).is_aggregate();
  const std::vector<Part>& parts = context.shape_of(original).parts;
  for (std::uint32_t index = 0; index < parts.size(); ++index) {
    const VirtualId id = context.virtual_of(original, index);
    machine::Virtual& shared = context.out().virtuals[id];
    if (is_first_time) shared.slot = home;
    shared.slot_offset = parts[index].slot_offset;
    shared.is_reference |= is_every_part_a_root;
  }
}

void rename_members(Context& context, const Families& families) {
  for (std::uint32_t member = 0; member < families.member_count(); ++member) {
    const std::uint32_t family = families.members[member].family;
    if (member == family || !families.shares_virtual[family]) continue;
    ValueInfo& info = context.values[families.ids[member]];
    info.first_virtual = context.values[families.ids[family]].first_virtual;
    info.needs_no_code = true;
  }
}

}  // namespace rootwalk::isel
