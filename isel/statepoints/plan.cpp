// Makes the plan, in five steps. Take this code, with the default options:
//
//     %t = call token @llvm.experimental.gc.statepoint(...) ["deopt"(i32 7), "gc-live"(%p)]
//     %p.relocated = call @llvm.experimental.gc.relocate(token %t, i32 0, i32 0)
//
// 1. List each statepoint's distinct values: 7, which is a Constant, and %p, which needs a slot.
// 2. Find the families (families.cpp): %p and %p.relocated are one.
// 3. Let some roots stay in registers: none, unless `--gc-registers` is given.
// 4. Give slots to the rest: the family of %p gets a home, and with it one virtual register.
// 5. Tell each gc.relocate where to look: %p.relocated is that register, and needs no code.
//
// The function at the end of the file takes them in order.
#include "isel/statepoints/plan.h"

#include <utility>

#include "ir/prose.h"
#include "isel/steps/register_roots.h"
#include "isel/steps/relocation_record.h"

namespace rootwalk::isel {
namespace {

using steps::RecordKind;
using steps::SlotAssignment;
using steps::SlotChoice;
using steps::SlotProblem;

// Step 1: the values.

// A record can hold one number, or one address in the frame. Anything else must be put somewhere,
// even if it never changes: a global's address, say, or a vector of constants.
Placement first_placement(Context& context, ValueId value) {
  if (context.shape_of(value).parts.empty()) return Placement::Constant;
  if (!context.is_constant(value)) return Placement::Slot;
  const ir::Type& type = context.type_of(value);
  if (type.is_scalar() && type.bits <= 64) {
    const Recipe::Kind kind = context.recipe_of(value).kind;
    if (kind == Recipe::Kind::Slot) return Placement::FrameAddress;
    return kind == Recipe::Kind::Symbol ? Placement::Slot : Placement::Constant;
  }
  const bool is_any_number =
      context.is_undefined(value) && type.size <= 8 && !type.holds_references;
  return is_any_number ? Placement::Constant : Placement::Slot;
}

// Each value's index at the last statepoint that listed it.
using LastIndices = Table<ValueId, std::uint32_t>;

// The value's index in the statepoint's list. A constant of the module is added every time.
std::uint32_t find_or_add(Context& context, Statepoint& statepoint, ValueId value,
                          LastIndices& last_indices) {
  const auto count = static_cast<std::uint32_t>(statepoint.values.size());
  if (value.is_local()) {
    std::uint32_t& index = last_indices[value];
    if (index < count && statepoint.values[index].value == value) return index;
    index = count;
  }
  statepoint.values.push_back({.value = value, .placement = first_placement(context, value)});
  return count;
}

void list_deopt_values(Context& context, Statepoint& statepoint, LastIndices& last_indices) {
  const ir::Function& function = context.function();
  const bool is_live_in =
      (statepoint_flags(context, statepoint.call) & ir::deopt_live_in_flag) != 0;
  const std::span<const ValueId> deopt = function.call_operands(statepoint.call).deopt;
  // Nothing collects during a plain record, so even its references can stay in registers.
  const bool is_plain = !deopt.empty() && ir::makes_plain_record(ir::intrinsic_of(
                                              context.module, function, statepoint.call));
  for (const ValueId value : deopt) {
    statepoint.deopt.push_back(find_or_add(context, statepoint, value, last_indices));
    RecordedValue& recorded = statepoint.values[statepoint.deopt.back()];
    recorded.is_deopt = true;
    // The runtime may read a reference here after a collection, so the collector must update it.
    const bool holds_references = context.type_of(value).holds_references;
    recorded.is_root = holds_references && function.is_statepoint(statepoint.call);
    const bool fits_register = !context.is_constant(value) && (is_plain || !holds_references) &&
                               !is_extended_in_record(context.type_of(value)) &&
                               context.shape_of(value).parts.size() == 1;
    if (fits_register && (is_plain || is_live_in || context.options.deopt_registers)) {
      recorded.placement = Placement::Register;
      recorded.role = is_live_in ? machine::Role::Anywhere : machine::Role::Preserved;
    }
  }
}

// Being in "gc-live" is not enough to be a root. Some gc.relocate must name the value, as its base
// or as its derived pointer.
void list_live_values(Context& context, Statepoint& statepoint, LastIndices& last_indices) {
  const std::span<const ValueId> live = context.function().call_operands(statepoint.call).live;
  const auto list = [&](std::uint32_t operand) -> RecordedValue& {
    std::uint32_t& index = statepoint.live[operand];
    if (index == no_index) index = find_or_add(context, statepoint, live[operand], last_indices);
    return statepoint.values[index];
  };
  for (const ValueId id : statepoint.relocates) {
    const ir::Value& relocate = context[id];
    for (const std::uint32_t operand : {relocate.base_index, relocate.derived_index}) {
      RecordedValue& root = list(operand);
      root.is_root = true;
      root.is_derived |= root.value != live[relocate.base_index];
      root.is_used_by_pad |= context.function().operands(id)[0] != statepoint.call;
      // If it is deopt state too, the stricter rules for roots decide about a register.
      if (root.placement == Placement::Register) root.placement = Placement::Slot;
    }
  }
  // An address in the frame is a stack cell, and is recorded without any gc.relocate. So is a
  // cast of one that nothing relocates, since it can be listed for no other reason.
  for (std::uint32_t operand = 0; operand < live.size(); ++operand) {
    ValueId value = live[operand];
    if (statepoint.live[operand] != no_index || !value.is_local()) continue;
    if (context[value].opcode == ir::Opcode::AddrSpaceCast) {
      value = context.function().operands(value)[0];
    }
    if (context.is_frame_address(value)) {
      statepoint.live[operand] = find_or_add(context, statepoint, value, last_indices);
    }
  }
}

// So far each value is placed in a slot, unless the record can give the value itself, or it is
// deopt state that may stay in a register.
StatepointPlan list_statepoints(Context& context, std::span<const ValueId> calls) {
  const ir::Function& function = context.function();
  StatepointPlan plan(calls.size());
  for (std::size_t number = 0; number < calls.size(); ++number) {
    const ir::CallOperands operands = function.call_operands(calls[number]);
    Statepoint& statepoint = plan[number];
    statepoint.call = calls[number];
    statepoint.relocates.reserve(operands.live.size());
    statepoint.values.reserve(operands.deopt.size() + operands.live.size());
    statepoint.live.assign(operands.live.size(), no_index);
  }
  for (const ir::BlockId block : context.order) {
    for (const ValueId id : function.blocks[block].instructions) {
      const std::uint32_t number = context.values[id].statepoint;
      if (number == no_index) continue;
      if (function[id].opcode == ir::Opcode::GcRelocate) plan[number].relocates.push_back(id);
      if (function[id].opcode == ir::Opcode::GcResult) plan[number].results.push_back(id);
    }
  }
  LastIndices last_indices(function.values.size(), no_index);
  for (Statepoint& statepoint : plan) {
    list_deopt_values(context, statepoint, last_indices);
    list_live_values(context, statepoint, last_indices);
  }
  return plan;
}

// Step 3: registers.
//
// Up to `--gc-registers` roots at each statepoint may stay in callee-saved registers, and a step
// (isel/steps/register_roots.h) chooses which. The choice is a permission: the allocator may still
// spill any of these roots, and the record then names its slot.

bool may_stay_in_register(const Context& context, const RecordedValue& value) {
  if (!value.is_root || context.is_constant(value.value)) return false;
  if (context.type_of(value.value).kind != ir::TypeKind::Pointer) return false;
  return !value.is_used_by_pad || context.options.landing_pad_registers;
}

// A learner's step may answer anything. A family that is only partly in registers would have a home
// that is never stored, so the selectors could not follow such a plan.
void check_choice(const steps::RegisterProblem& problem, std::span<const std::uint32_t> chosen) {
  std::vector<bool> is_chosen(problem.roots.size());
  std::vector<bool> has_registers(problem.family_count);
  for (const std::uint32_t root : chosen) {
    check_answer(root < is_chosen.size() && !is_chosen[root] && problem.roots[root].fits_register,
                 "register", "chose a root twice, or one that can't have a register");
    is_chosen[root] = true;
    has_registers[problem.roots[root].family] = true;
  }
  for (std::size_t root = 0; root < is_chosen.size(); ++root) {
    const steps::RegisterRoot& info = problem.roots[root];
    check_answer(!info.has_home || is_chosen[root] == has_registers[info.family], "register",
                 "gave registers to only some roots of a family with a home");
  }
}

void choose_registers(Context& context, StatepointPlan& plan, Families& families) {
  if (context.options.gc_registers == 0) return;
  std::vector<steps::RegisterRoot> roots;
  std::vector<RecordedValue*> values;  // For each of the roots.
  roots.reserve(families.member_count());
  values.reserve(families.member_count());
  const auto statepoint_count = static_cast<std::uint32_t>(plan.size());
  for (std::uint32_t number = 0; number < statepoint_count; ++number) {
    for (RecordedValue& value : plan[number].values) {
      if (value.is_fixed()) continue;
      values.push_back(&value);
      roots.push_back(
          {.statepoint = number,
           .family = families.family_of(value),
           .has_home = context.options.slots == SlotPolicy::Home && families.may_have_home(value),
           .is_derived = value.is_derived,
           .fits_register = may_stay_in_register(context, value)});
    }
  }
  const steps::RegisterProblem problem{roots, statepoint_count, families.member_count(),
                                       context.options.gc_registers};
  const std::vector<std::uint32_t> chosen = context.steps.choose_register_roots(problem);
  if (context.steps != Steps{}) check_choice(problem, chosen);

  for (const std::uint32_t root : chosen) {
    RecordedValue& value = *values[root];
    value.placement = Placement::Register;
    value.role = machine::Role::Preserved;
    if (roots[root].has_home) {
      share_virtual(context, families, value, /*home=*/{});
    } else {
      // The call updates a copy, which then is the relocated value.
      value.tied_copy = context.add_virtual(Kind::Reference, value.value);
    }
  }
}

// Step 4: slots.
//
// The choice belongs to a policy (isel/steps/slot_assignment.h), which knows nothing of the IR.
// Here we pose the problem in the policy's terms, check the answer, and carry it out.

// A learner's policy may answer anything. What would only miscompile the program is left for the
// root checker to find, but what would break the compiler is refused.
bool is_well_formed(const SlotProblem& problem, const SlotAssignment& assignment) {
  if (assignment.choices.size() != problem.needs.size()) return false;
  for (std::size_t need = 0; need < problem.needs.size(); ++need) {
    const SlotChoice& choice = assignment.choices[need];
    const steps::SlotValue& value = problem.values[problem.needs[need]];
    if (choice.slot >= assignment.slot_sizes.size()) return false;
    if (assignment.slot_sizes[choice.slot] < value.size) return false;
    if (choice.is_home && !value.may_have_home) return false;
  }
  return true;
}

// The slots that stay keep their order.
void drop_unused_slots(SlotAssignment& assignment) {
  const std::vector<std::uint32_t> sizes = std::exchange(assignment.slot_sizes, {});
  std::vector<bool> is_used(sizes.size());
  for (const SlotChoice& choice : assignment.choices) is_used[choice.slot] = true;
  std::vector<std::uint32_t> renumbered(sizes.size());
  for (std::size_t slot = 0; slot < sizes.size(); ++slot) {
    if (is_used[slot]) renumbered[slot] = assignment.add_slot(sizes[slot]);
  }
  for (SlotChoice& choice : assignment.choices) choice.slot = renumbered[choice.slot];
}

// The pool's search trusts that a relocated value is still in its slot at the next statepoint. That
// holds if every call that writes the pool's slots also relocates all that is live. Two things
// break the rule, and are repaired here.
void keep_pool_safe(const Context& context, const StatepointPlan& plan, const SlotProblem& problem,
                    SlotAssignment& assignment) {
  for (std::size_t number = 0; number < plan.size(); ++number) {
    const bool is_plain_call = !context.function().is_statepoint(plan[number].call);
    for (auto need = problem.first_need[number]; need < problem.first_need[number + 1]; ++need) {
      const steps::SlotValue& value = problem.values[problem.needs[need]];
      SlotChoice& choice = assignment.choices[need];
      // A plain call with deopt state relocates nothing, so it stays out of the pool.
      if (is_plain_call) choice = {.slot = assignment.add_slot(value.size)};
      // A value that has passed a statepoint unrelocated may have lost its slot there. Such a value
      // is among those that may have no home (families.cpp), so all of those are stored again.
      if (!value.may_have_home) choice.is_stored = true;
    }
  }
  drop_unused_slots(assignment);  // The pool may have grown for a plain call alone.
}

SlotAssignment solve(const Context& context, const StatepointPlan& plan, const SlotProblem& problem,
                     SlotPolicy policy) {
  const Steps& steps = context.steps;
  SlotAssignment assignment;
  switch (policy) {
    case SlotPolicy::Fresh: assignment = steps.assign_fresh_slots(problem); break;
    case SlotPolicy::Llvm:
      assignment = steps.assign_pooled_slots(problem, steps.find_previous_slot);
      break;
    case SlotPolicy::Home: assignment = steps.assign_home_slots(problem); break;
  }
  if (!is_well_formed(problem, assignment)) {
    throw Error(context[plan.front().call].position,
                "slot assignment must give each need a slot that is large enough, and a home only "
                "to a value that may have one");
  }
  if (policy == SlotPolicy::Llvm) keep_pool_safe(context, plan, problem, assignment);
  return assignment;
}

StoreReason reason_for(const SlotChoice& choice, SlotPolicy policy) {
  if (choice.is_home) {
    return choice.is_stored ? StoreReason::FirstVisitHome : StoreReason::AlreadyHome;
  }
  if (!choice.is_stored) return StoreReason::FoundPreviousSlot;
  return policy == SlotPolicy::Llvm ? StoreReason::NoPreviousSlot : StoreReason::NewSlot;
}

SlotsAccount describe(const StatepointPlan& plan, const SlotAssignment& assignment,
                      SlotPolicy policy) {
  SlotsAccount account{.slot_sizes = assignment.slot_sizes};
  for (const Statepoint& statepoint : plan) {
    SlotsAccount::Statepoint described{statepoint.call};
    for (const RecordedValue& value : statepoint.values) {
      PlacedValue placed{value.value, value.is_root, value.placement};
      if (value.placement == Placement::Slot) {
        const SlotChoice& choice = assignment.choices[value.need];
        if (choice.is_home) placed.placement = Placement::Home;
        placed.reason = reason_for(choice, policy);
        placed.slot = choice.slot;
      }
      described.values.push_back(placed);
    }
    account.statepoints.push_back(std::move(described));
  }
  return account;
}

// Adds the assignment's slots to the frame, and tells each value which it has.
void adopt(Context& context, StatepointPlan& plan, Families& families,
           const SlotAssignment& assignment) {
  std::vector<SlotId> frame_slots(assignment.slot_sizes.size());
  for (Statepoint& statepoint : plan) {
    for (RecordedValue& value : statepoint.values) {
      if (value.placement != Placement::Slot) continue;
      const SlotChoice& choice = assignment.choices[value.need];
      const std::uint32_t size = assignment.slot_sizes[choice.slot];
      SlotId& slot = frame_slots[choice.slot];
      if (choice.is_home) {
        // A home belongs to its family. The allocator makes the one store, where that is cheapest.
        const ValueId original = families.original_of(value);
        const machine::Slot home{.kind = machine::SlotKind::Home, .size = size, .origin = original};
        if (!slot) slot = context.add_slot(home, original);
        value.placement = Placement::Home;
        value.role = machine::Role::InSlot;
        share_virtual(context, families, value, slot);
      } else {
        // Any other slot may serve many values, and so has no origin.
        if (!slot) slot = context.add_slot({machine::SlotKind::Statepoint, size}, statepoint.call);
        value.is_stored = choice.is_stored;
      }
      value.slot = slot;
      ++(choice.is_stored ? context.statistics.stores_made : context.statistics.stores_saved);
    }
  }
  context.statistics.slots += frame_slots.size();
  if (context.account) context.account->frame_slots = std::move(frame_slots);
}

void choose_slots(Context& context, StatepointPlan& plan, Families& families) {
  std::vector<std::uint32_t> needs;
  std::vector<std::uint32_t> first_need{0};
  for (Statepoint& statepoint : plan) {
    for (RecordedValue& value : statepoint.values) {
      if (value.placement != Placement::Slot) continue;
      value.need = needs.size();
      needs.push_back(value.member);
    }
    first_need.push_back(needs.size());
    for (const ValueId relocate : statepoint.relocates) {
      if (context.is_constant(relocate)) continue;
      const RecordedValue& derived = statepoint.derived_of(context[relocate]);
      families.members[families.member_of[relocate]].need = derived.need;
    }
  }
  const SlotProblem problem{families.members, families.inputs, needs, first_need};

  // The pictures compare the policies, so the account tells what each of them would do.
  if (context.account) {
    for (const SlotPolicy policy : slot_policies.keys()) {
      context.account->slots[static_cast<int>(policy)] =
          describe(plan, solve(context, plan, problem, policy), policy);
    }
  }
  adopt(context, plan, families, solve(context, plan, problem, context.options.slots));
}

// Step 5: relocations.
//
// A step (isel/steps/relocation_record.h) chooses the kind of record. Here that is turned into what
// the selectors know already: a virtual register that holds the value, or a slot to load it from.

// A learner's step may name a slot or a register that the value doesn't have.
bool is_possible(RecordKind kind, const steps::RelocatedValue& value) {
  switch (kind) {
    case RecordKind::NoRelocation: return true;
    case RecordKind::SpillSlot: return !value.is_fixed && !value.is_in_register;
    case RecordKind::NodeResult: return value.is_in_register && value.is_read_in_same_block;
    case RecordKind::VirtualRegister: return value.is_in_register;
  }
  return false;
}

void follow_record(Context& context, ValueId relocate, const RecordedValue& derived,
                   RecordKind kind) {
  ValueInfo& info = context.values[relocate];
  switch (kind) {
    case RecordKind::NoRelocation:
      context.note_use_of_virtual(derived.value);
      // Only a wrong step says this of a constant that has a slot. It has no register to share.
      if (context.is_constant(derived.value)) info.recipe = {Recipe::Kind::Number};
      info.first_virtual = context.virtual_of(derived.value);
      break;
    case RecordKind::SpillSlot:
      info.reload_from = derived.slot;
      info.needs_no_code = false;
      break;
    // A statepoint updates its operand in place, so for us these two come to the same thing.
    case RecordKind::NodeResult:
    case RecordKind::VirtualRegister: info.first_virtual = derived.tied_copy; break;
  }
}

void plan_relocations(Context& context, const Statepoint& statepoint) {
  for (const ValueId id : statepoint.relocates) {
    const ir::Value& relocate = context[id];
    const RecordedValue& derived = statepoint.derived_of(relocate);
    const steps::RelocatedValue facts{
        .is_fixed = derived.is_fixed(),
        .is_in_register = derived.placement == Placement::Register,
        .is_read_in_same_block = relocate.block == context[statepoint.call].block};
    const RecordKind kind = context.steps.choose_relocation_record(facts);
    if (!is_possible(kind, facts)) {
      throw Error(relocate.position, "this gc.relocate's record names a place that it can't read");
    }

    // It has its value already if it is a constant, or if its family shares a virtual register.
    const bool has_value = context.is_constant(id) || context.values[id].first_virtual;
    if (!has_value) follow_record(context, id, derived, kind);

    if (!context.account) continue;
    context.account->relocations.push_back({.relocate = id,
                                            .statepoint = statepoint.call,
                                            .base = statepoint.base_of(relocate).value,
                                            .derived = derived.value,
                                            .kind = kind,
                                            .slot = derived.slot,
                                            .virtual_register = context.values[id].first_virtual});
  }
}

// The survey left a record's uses out, since only the plan knows which of them are real. A value
// that is in its slot already is not read, and if nothing else reads it, it is never loaded.
void note_uses(Context& context, const Statepoint& statepoint) {
  const ir::BlockId block = context[statepoint.call].block;
  for (const RecordedValue& value : statepoint.values) {
    if (value.is_stored || value.tied_copy) {
      context.note_use(value.value, block);
    } else if (value.placement == Placement::Register) {
      context.note_use_of_virtual(value.value);
    }
  }
}

}  // namespace

StatepointPlan plan_statepoints(Context& context, std::span<const ValueId> calls) {
  if (context.account) {
    context.account->policy = context.options.slots;
    context.account->has_replaced_step = context.steps != Steps{};
  }
  context.statistics.statepoints += calls.size();
  if (calls.empty()) return {};

  StatepointPlan plan = list_statepoints(context, calls);
  Families families = find_families(context, plan);
  choose_registers(context, plan, families);
  choose_slots(context, plan, families);
  rename_members(context, families);
  for (const Statepoint& statepoint : plan) {
    note_uses(context, statepoint);
    plan_relocations(context, statepoint);
  }
  return plan;
}

}  // namespace rootwalk::isel
