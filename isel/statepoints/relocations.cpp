#include "isel/statepoints/relocations.h"

#include "isel/steps/relocation_record.h"

namespace rootwalk::isel {
namespace {

using steps::RecordKind;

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

}  // namespace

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

}  // namespace rootwalk::isel
