#include "isel/statepoints/statepoint.h"

namespace rootwalk::isel {
namespace {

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

}  // namespace

std::span<const Statepoint> StatepointLister::list(const RecordedCalls& recorded) {
  const ir::Function& function = context_.function();
  // There is room for every operand from the start, so nothing moves from under a span.
  std::size_t operand_count = 0;
  for (const ValueId call : recorded.calls) operand_count += function[call].operands.count;
  operands_.assign(operand_count, no_index);
  values_.clear();
  values_.reserve(operand_count);
  last_index_.assign(function.values.size(), no_index);
  statepoints_.clear();

  std::span<std::uint32_t> unused = operands_;
  for (std::uint32_t number = 0; number < recorded.calls.size(); ++number) {
    const ir::CallOperands operands = function.call_operands(recorded.calls[number]);
    Statepoint statepoint{.call = recorded.calls[number],
                          .relocates = recorded.relocates[number],
                          .results = recorded.results[number],
                          .deopt = unused.first(operands.deopt.size()),
                          .live = unused.subspan(operands.deopt.size(), operands.live.size())};
    unused = unused.subspan(operands.deopt.size() + operands.live.size());
    list_deopt_values(statepoint);
    list_roots(statepoint);
    list_cells(statepoint);
    statepoints_.push_back(statepoint);
  }
  return statepoints_;
}

void StatepointLister::list_deopt_values(Statepoint& statepoint) {
  const ir::Function& function = context_.function();
  const std::span<const ValueId> deopt = function.call_operands(statepoint.call).deopt;
  const bool is_live_in =
      (statepoint_flags(context_, statepoint.call) & ir::deopt_live_in_flag) != 0;
  for (std::size_t index = 0; index < deopt.size(); ++index) {
    const ValueId value = deopt[index];
    statepoint.deopt[index] = find_or_add(statepoint, value);
    RecordedValue& recorded = statepoint.values[statepoint.deopt[index]];
    recorded.is_deopt = true;
    // The runtime may read a reference here after a collection, so that must update it.
    const bool holds_references = context_.type_of(value).holds_references;
    recorded.is_root = holds_references && function.is_statepoint(statepoint.call);

    const bool fits_register = !context_.is_constant(value) && !holds_references &&
                               !is_extended_in_record(context_.type_of(value)) &&
                               context_.shape_of(value).parts.size() == 1;
    if (fits_register && (is_live_in || context_.options.deopt_registers)) {
      recorded.placement = Placement::Register;
      recorded.role = is_live_in ? machine::Role::Anywhere : machine::Role::Preserved;
    }
  }
}

// Being in "gc-live" is not enough to be a root. Some gc.relocate must name the value, as its base
// or as its derived pointer.
void StatepointLister::list_roots(Statepoint& statepoint) {
  for (const ValueId id : statepoint.relocates) {
    const ir::Value& relocate = context_[id];
    const bool is_on_pad = context_.function().operands(id)[0] != statepoint.call;
    RecordedValue& base = list_live(statepoint, relocate.base_index);
    RecordedValue& derived = list_live(statepoint, relocate.derived_index);
    derived.is_derived |= derived.value != base.value;
    for (RecordedValue* root : {&base, &derived}) {
      root->is_root = true;
      root->is_used_by_pad |= is_on_pad;
      // If it is deopt state too, the stricter rules for roots decide about a register.
      if (root->placement == Placement::Register) root->placement = Placement::Slot;
    }
  }
}

// An address in the frame that is in "gc-live" is a stack cell, and needs no gc.relocate.
void StatepointLister::list_cells(Statepoint& statepoint) {
  const std::span<const ValueId> live = context_.function().call_operands(statepoint.call).live;
  for (std::uint32_t index = 0; index < live.size(); ++index) {
    if (context_.is_frame_address(live[index])) list_live(statepoint, index);
  }
}

RecordedValue& StatepointLister::list_live(Statepoint& statepoint, std::uint32_t live_index) {
  std::uint32_t& index = statepoint.live[live_index];
  if (index == no_index) {
    const ValueId value = context_.function().call_operands(statepoint.call).live[live_index];
    index = find_or_add(statepoint, value);
  }
  return statepoint.values[index];
}

// The value's index in the statepoint's list. A constant of the module is added every time.
std::uint32_t StatepointLister::find_or_add(Statepoint& statepoint, ValueId value) {
  const auto count = static_cast<std::uint32_t>(statepoint.values.size());
  if (value.is_local()) {
    std::uint32_t& index = last_index_[value];
    if (index < count && statepoint.values[index].value == value) return index;
    index = count;
  }
  values_.push_back({.value = value, .placement = first_placement(context_, value)});
  statepoint.values = std::span(values_).last(count + 1);
  return count;
}

}  // namespace rootwalk::isel
