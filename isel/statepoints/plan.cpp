#include "isel/statepoints/plan.h"

#include <algorithm>

namespace rootwalk::isel {

using ir::Opcode;
using machine::Role;
using steps::RecordKind;

std::uint32_t statepoint_flags(const Context& context, ValueId call) {
  const ir::Function& function = context.function();
  if (function.is_statepoint(call)) return function.call(call).flags;
  const bool is_live_in = ir::call_has(context.module, function, call, ir::Attribute::DeoptLiveIn);
  return (is_live_in ? ir::deopt_live_in_flag : 0) |
         (function.call(call).has_transition ? ir::gc_transition_flag : 0);
}

void StatepointPlan::make(RecordedCalls recorded) {
  recorded_ = std::move(recorded);
  if (context_.account) context_.account->policy = context_.options.slots;
  if (recorded_.calls.empty()) return;
  placed_.clear();
  ranges_.clear();
  operand_places_.clear();
  first_operand_.clear();
  last_placed_.assign(context_.values.size(), no_index);
  families_.begin(context_, recorded_);

  for (const ValueId call : recorded_.calls) list_values(call);
  families_.find();
  // Two members of a family at one statepoint are two roots, so they can't share a home.
  std::vector<std::uint32_t> last_seen(families_.values.size(), no_index);
  for (const Range range : ranges_) {
    for (const Placed& value : placed_[range]) {
      if (value.member == no_index) continue;
      std::uint32_t& seen = last_seen[families_.values[value.member].family];
      if (seen == range.first) families_.forbid_home(value.member);
      seen = range.first;
    }
  }
  families_.settle();

  is_shared_.assign(families_.values.size(), false);
  if (context_.options.gc_registers > 0) choose_registers();
  const steps::SlotProblem problem = pose_problem();
  if (context_.account) {
    for (const SlotPolicy policy : {SlotPolicy::Fresh, SlotPolicy::Llvm, SlotPolicy::Home}) {
      context_.account->slots[static_cast<int>(policy)] = describe(solve(problem, policy), policy);
    }
  }
  adopt(solve(problem, context_.options.slots));

  for (const ValueId call : recorded_.calls) {
    for (const ValueId projection : projections(call)) {
      if (context_[projection].opcode == Opcode::GcRelocate) record_relocation(call, projection);
    }
  }
  context_.statistics.statepoints += recorded_.calls.size();
}

// Lists the distinct values that a call records. Being in "gc-live" is not enough to be a root:
// some gc.relocate must name the value, as its base or as its derived pointer.
void StatepointPlan::list_values(ValueId call) {
  const ir::Function& function = context_.function();
  const ir::CallOperands operands = function.call_operands(call);
  const std::uint32_t first = placed_.size();
  const auto first_deopt = static_cast<std::uint32_t>(operand_places_.size());
  const std::size_t first_live = first_deopt + operands.deopt.size();
  first_operand_.push_back(first_deopt);
  operand_places_.resize(first_live + operands.live.size(), no_index);
  const auto place_live = [&](std::uint32_t index) -> Placed& {
    return place_operand(first, operands.live[index], operand_places_[first_live + index]);
  };

  const bool is_live_in = (statepoint_flags(context_, call) & ir::deopt_live_in_flag) != 0;
  for (std::size_t index = 0; index < operands.deopt.size(); ++index) {
    const ValueId value = operands.deopt[index];
    Placed& placed = place_operand(first, value, operand_places_[first_deopt + index]);
    const bool holds_references = context_.module.types[context_.type_of(value)].holds_references;
    placed.is_root = holds_references && function.is_statepoint(call);
    const bool fits_register = !context_.is_constant(value) && !holds_references &&
                               context_.shape_of(value).parts.size() == 1;
    if (fits_register && (is_live_in || context_.options.deopt_registers)) {
      placed.placement = Placement::Register;
      placed.role = is_live_in ? Role::Anywhere : Role::Preserved;
    }
  }

  for (const ValueId projection : projections(call)) {
    const ir::Value& relocate = function[projection];
    if (relocate.opcode != Opcode::GcRelocate) continue;
    const bool is_on_pad = function.operands(projection)[0] != call;
    for (const std::uint32_t index : {relocate.base_index, relocate.derived_index}) {
      Placed& placed = place_live(index);
      if (placed.placement == Placement::Register) placed.placement = Placement::Slot;
      placed.is_root = true;
      placed.is_used_by_pad |= is_on_pad;
      placed.is_derived |= placed.value != operands.live[relocate.base_index];
    }
  }

  for (std::uint32_t index = 0; index < operands.live.size(); ++index) {
    const ValueId value = operands.live[index];
    if (value.is_local() && context_.values[value].recipe.kind == Recipe::Kind::Slot) {
      place_live(index);
    }
  }
  ranges_.push_back(placed_.since(first));
}

Placed& StatepointPlan::place_operand(std::uint32_t first, ValueId value, std::uint32_t& place) {
  if (place == no_index && value.is_local()) {
    const std::uint32_t last = last_placed_[value];
    if (last != no_index && last >= first) place = last - first;
  }
  if (place == no_index) {
    Placed placed{.value = value};
    const ir::Type& type = context_.module.types[context_.type_of(value)];
    const bool is_word = context_.shape_of(value).parts.size() == 1 && !type.is_aggregate() &&
                         type.kind != ir::TypeKind::Vector;
    const bool is_undefined = context_.is_undefined(value);
    const Recipe::Kind kind = is_word && context_.is_constant(value)
                                  ? context_.recipe_of(value).kind
                                  : Recipe::Kind::None;
    if (kind == Recipe::Kind::Slot) {
      placed.placement = Placement::FrameAddress;
    } else if (kind == Recipe::Kind::Number || kind == Recipe::Kind::Literal ||
               type.scalar_count == 0 ||
               (is_undefined && type.size <= 8 && !type.holds_references)) {
      placed.placement = Placement::Constant;
    } else {
      placed.member = families_.add(value);
    }
    if (value.is_local()) last_placed_[value] = placed_.size();
    place = placed_.size() - first;
    placed_.push(placed);
  }
  return placed_[Range{first + place, 1}].front();
}

bool StatepointPlan::may_stay_in_register(const Placed& value) {
  return value.member != no_index && !context_.is_constant(value.value) &&
         context_.module.types[context_.type_of(value.value)].kind == ir::TypeKind::Pointer &&
         (!value.is_used_by_pad || context_.options.landing_pad_registers);
}

// Lets up to `gc_registers` roots of each statepoint stay in registers. Derived pointers go first:
// they are the ones that the code goes on to use, while a base may be there only for their sake.
void StatepointPlan::choose_registers() {
  std::vector<std::uint32_t> taken(ranges_.size());
  const bool has_homes = context_.options.slots == SlotPolicy::Home;
  if (has_homes) choose_family_registers(taken);

  for (std::size_t number = 0; number < ranges_.size(); ++number) {
    for (const bool is_derived : {true, false}) {
      for (Placed& value : placed_[ranges_[number]]) {
        if (taken[number] == context_.options.gc_registers) break;
        if (!value.is_root || value.is_derived != is_derived || !may_stay_in_register(value))
          continue;
        if (has_homes && families_.values[value.member].may_have_home) continue;
        ++taken[number];
        value.placement = Placement::Register;
        value.role = Role::Preserved;
        value.tied_copy = context_.add_virtual(Kind::Reference, value.value);
      }
    }
  }
}

// A collection that updates a register leaves the home slot behind, so a family that could have a
// home is in a register at all of its statepoints or at none.
void StatepointPlan::choose_family_registers(std::vector<std::uint32_t>& taken) {
  struct Visit {
    std::uint32_t statepoint;
    Placed* value;
  };
  std::vector<Groups<Visit>::Entry> entries;
  for (std::uint32_t number = 0; number < ranges_.size(); ++number) {
    for (Placed& value : placed_[ranges_[number]]) {
      if (value.member == no_index || !families_.values[value.member].may_have_home) continue;
      entries.emplace_back(families_.values[value.member].family, Visit{number, &value});
    }
  }
  const Groups<Visit> visits(families_.values.size(), entries);
  const auto has_room = [&](const Visit& visit) {
    return visit.value->is_root && may_stay_in_register(*visit.value) &&
           taken[visit.statepoint] < context_.options.gc_registers;
  };

  for (const bool is_derived : {true, false}) {
    for (std::uint32_t family = 0; family < families_.values.size(); ++family) {
      const auto all = visits[family];
      if (all.empty() || all.front().value->is_derived != is_derived) continue;
      if (!std::all_of(all.begin(), all.end(), has_room)) continue;
      share_virtuals(family, SlotId{}, true);
      for (const Visit& visit : all) {
        ++taken[visit.statepoint];
        visit.value->placement = Placement::Register;
        visit.value->role = Role::Preserved;
      }
    }
  }
}

steps::SlotProblem StatepointPlan::pose_problem() {
  needs_.clear();
  first_need_.assign(1, 0);
  for (const ValueId call : recorded_.calls) {
    for (Placed& value : placed_[ranges_[number(call)]]) {
      if (value.placement != Placement::Slot) continue;
      value.need = needs_.size();
      needs_.push_back(value.member);
    }
    first_need_.push_back(needs_.size());
    for (const ValueId relocate : projections(call)) {
      if (context_[relocate].opcode != Opcode::GcRelocate || context_.is_constant(relocate))
        continue;
      const Placed& derived = placed(call)[place_of_live(call, context_[relocate].derived_index)];
      families_.values[families_.number_of(relocate)].need = derived.need;
    }
  }
  return {families_.values, families_.inputs, needs_, first_need_};
}

steps::SlotAssignment StatepointPlan::solve(const steps::SlotProblem& problem,
                                            SlotPolicy policy) const {
  const Steps& steps = context_.steps;
  steps::SlotAssignment result;
  switch (policy) {
    case SlotPolicy::Fresh: result = steps.assign_fresh_slots(problem); break;
    case SlotPolicy::Llvm:
      result = steps.assign_pooled_slots(problem, steps.find_previous_slot);
      break;
    case SlotPolicy::Home: result = steps.assign_home_slots(problem); break;
  }

  // The step may be a learner's.
  bool is_sound = result.choices.size() == needs_.size();
  for (std::size_t need = 0; is_sound && need < needs_.size(); ++need) {
    const steps::SlotChoice& choice = result.choices[need];
    const steps::SlotValue& value = problem.values[needs_[need]];
    is_sound = choice.slot < result.slot_sizes.size() &&
               result.slot_sizes[choice.slot] >= value.size &&
               (!choice.is_home || value.may_have_home);
  }
  if (!is_sound) {
    throw Error(context_[recorded_.calls.front()].position,
                "slot assignment must give each need a slot that is large enough, and a home only "
                "to a value that may have one");
  }
  if (policy == SlotPolicy::Llvm) keep_pool_safe(problem, result);
  return result;
}

// The pool counts on every call that writes its slots to relocate all that is live. A plain call
// with deopt state doesn't, so it stays out of the pool; and a value that has passed a statepoint
// unrelocated may have lost the slot that the search finds it in.
void StatepointPlan::keep_pool_safe(const steps::SlotProblem& problem,
                                    steps::SlotAssignment& assignment) const {
  for (const ValueId call : recorded_.calls) {
    for (const Placed& value : placed(call)) {
      if (value.placement != Placement::Slot) continue;
      steps::SlotChoice& choice = assignment.choices[value.need];
      const steps::SlotValue& facts = problem.values[value.member];
      if (!context_.function().is_statepoint(call))
        choice = {.slot = assignment.add_slot(facts.size)};
      if (!facts.may_have_home) choice.is_stored = true;
    }
  }
}

void StatepointPlan::adopt(const steps::SlotAssignment& assignment) {
  std::vector<SlotId> slots(assignment.slot_sizes.size());
  for (const ValueId call : recorded_.calls) {
    const ir::BlockId block = context_[call].block;
    for (Placed& value : placed_[ranges_[number(call)]]) {
      if (value.placement == Placement::Register) {
        context_.note_use(value.value, value.tied_copy ? block : ir::BlockId{});
      }
      if (value.placement != Placement::Slot) continue;

      const steps::SlotChoice& choice = assignment.choices[value.need];
      if (!slots[choice.slot]) {
        const auto kind = choice.is_home ? machine::SlotKind::Home : machine::SlotKind::Statepoint;
        const ValueId origin =
            choice.is_home ? families_.ids[families_.values[value.member].family] : call;
        slots[choice.slot] = context_.add_slot(kind, assignment.slot_sizes[choice.slot], 8, origin);
        if (!choice.is_home) context_.out().frame.slots[slots[choice.slot]].origin = {};
      }
      value.slot = slots[choice.slot];
      ++(choice.is_stored ? context_.statistics.stores_made : context_.statistics.stores_saved);
      if (choice.is_home) {
        value.placement = Placement::Home;
        value.role = Role::InSlot;
        share_virtuals(value.member, value.slot, value.is_root);
      } else if (choice.is_stored) {
        value.is_stored = true;
        context_.note_use(value.value, block);
      }
    }
  }

  // The other members of a family that shares its virtual registers are just names for them.
  for (std::uint32_t member = 0; member < families_.values.size(); ++member) {
    const std::uint32_t family = families_.values[member].family;
    if (family == member || !is_shared_[family]) continue;
    ValueInfo& info = context_.values[families_.ids[member]];
    info.first_virtual = context_.values[families_.ids[family]].first_virtual;
    info.needs_no_code = true;
  }
  context_.statistics.slots += slots.size();
  if (context_.account) context_.account->frame_slots = std::move(slots);
}

void StatepointPlan::share_virtuals(std::uint32_t member, SlotId home, bool is_root) {
  const std::uint32_t family = families_.values[member].family;
  if (is_shared_[family]) return;
  is_shared_[family] = true;
  const ValueId original = families_.ids[family];
  context_.note_use(original, ir::BlockId{});
  const std::vector<Part>& parts = context_.shape_of(original).parts;
  // Another strategy than ours may relocate pointers of any address space.
  const bool is_all_roots =
      is_root && !context_.module.types[context_[original].type].is_aggregate();
  for (std::uint32_t part = 0; part < parts.size(); ++part) {
    const VirtualId id = context_.virtual_of(original, part);
    machine::Virtual& held = context_.out().virtuals[id];
    held.slot = home;
    held.slot_offset = parts[part].slot_offset;
    held.is_reference |= is_all_roots;
  }
}

void StatepointPlan::record_relocation(ValueId call, ValueId relocate) {
  const ir::Value& value = context_[relocate];
  const Placed& derived = placed(call)[place_of_live(call, value.derived_index)];
  const steps::RelocatedValue facts{.is_fixed = derived.member == no_index,
                                    .is_in_register = derived.placement == Placement::Register,
                                    .is_read_in_same_block = value.block == context_[call].block};
  const RecordKind kind = context_.steps.choose_relocation_record(facts);
  const bool is_possible =
      kind == RecordKind::NoRelocation ||
      (kind == RecordKind::SpillSlot ? static_cast<bool>(derived.slot) : facts.is_in_register);
  if (!is_possible || (kind == RecordKind::NodeResult && !facts.is_read_in_same_block)) {
    throw Error(value.position, "this gc.relocate's record names a place that it can't read");
  }

  ValueInfo& info = context_.values[relocate];
  if (!info.first_virtual && !context_.is_constant(relocate)) {
    if (kind == RecordKind::SpillSlot) {
      info.reload_from = derived.slot;
      info.needs_no_code = false;
    } else if (kind == RecordKind::NoRelocation) {
      context_.note_use(derived.value, ir::BlockId{});
      if (context_.is_constant(derived.value)) info.recipe = {Recipe::Kind::Number};
      info.first_virtual = context_.virtual_of(derived.value);
    } else {
      info.first_virtual = derived.tied_copy;
    }
  }
  if (!context_.account) return;
  const ValueId base = placed(call)[place_of_live(call, value.base_index)].value;
  context_.account->relocations.push_back(
      {relocate, call, base, derived.value, kind, derived.slot, info.first_virtual});
}

SlotsAccount StatepointPlan::describe(const steps::SlotAssignment& assignment,
                                      SlotPolicy policy) const {
  const auto reason_for = [&](const steps::SlotChoice& choice) {
    if (choice.is_home)
      return choice.is_stored ? StoreReason::FirstVisitHome : StoreReason::AlreadyHome;
    if (!choice.is_stored) return StoreReason::FoundPreviousSlot;
    return policy == SlotPolicy::Llvm ? StoreReason::NoPreviousSlot : StoreReason::NewSlot;
  };
  SlotsAccount account{.slot_sizes = assignment.slot_sizes};
  for (const ValueId call : recorded_.calls) {
    auto& values = account.statepoints.emplace_back(SlotsAccount::Statepoint{call}).values;
    for (const Placed& value : placed(call)) {
      values.push_back({value.value, value.is_root, value.placement});
      if (value.placement != Placement::Slot) continue;
      const steps::SlotChoice& choice = assignment.choices[value.need];
      values.back().placement = choice.is_home ? Placement::Home : Placement::Slot;
      values.back().reason = reason_for(choice);
      values.back().slot = choice.slot;
    }
  }
  return account;
}

}  // namespace rootwalk::isel
