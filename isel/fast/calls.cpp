#include "isel/fast/calls.h"

#include <algorithm>
#include <vector>

#include "isel/calls/inline_calls.h"
#include "isel/calls/tail_call.h"
#include "isel/statepoints/locations.h"
#include "isel/survey.h"

namespace rootwalk::isel {
namespace {

using machine::Opcode;
using machine::Role;

// Every argument, and the result, must be one whole register.
bool can_pass(const CallDescription& description, const CallLayout& layout) {
  const auto is_whole = [](const Passed& value) {
    return whole_kind(value.type) != Kind::None && !value.attributes.has(ir::Attribute::ByVal);
  };
  const bool has_result = description.result.type != ir::types::void_type;
  if (has_result && !is_whole(description.result)) return false;
  return layout.stack_bytes == 0 && std::ranges::all_of(description.arguments, is_whole);
}

// Intrinsics, calls that become plain instructions, GC transitions and deopt values that must be
// extended are left to the DAG.
bool is_ordinary(const Context& context, ValueId call) {
  for (const ValueId value : context.function().call_operands(call).deopt) {
    if (is_extended_in_record(context.type_of(value))) return false;
  }
  if (context.is_recorded(call) &&
      (statepoint_flags(context, call) & ir::gc_transition_flag) != 0) {
    return false;
  }
  return ir::intrinsic_of(context.module, context.function(), call) == ir::Intrinsic::None &&
         inline_operation(context, call) == ir::Intrinsic::None;
}

}  // namespace

bool FastCalls::select_parameters() {
  if (!can_pass(lowering_.own_description(), lowering_.own_layout())) return false;
  for (const Piece& piece : lowering_.own_layout().arguments) {
    const ValueId parameter{piece.argument};
    context_.add_operand(context_.virtual_of(parameter), Role::Result, piece.place.reg);
  }
  context_.append({.opcode = Opcode::Entry});
  return true;
}

bool FastCalls::select_return(ValueId instruction) {
  if (context_.result_address) return false;
  for (const ValueId result : context_.function().operands(instruction)) {
    if (whole_kind(context_.type_id_of(result)) == Kind::None) return false;
    const machine::Register reg = lowering_.own_layout().results.front().place.reg;
    context_.add_operand(context_.virtual_of(result), Role::Source, reg);
  }
  context_.append({.opcode = Opcode::Return, .origin = instruction});
  return true;
}

bool FastCalls::select_call(ValueId call) {
  if (!is_ordinary(context_, call)) return false;
  const CallDescription& description = lowering_.describe_call(call);
  const CallLayout& layout = lowering_.lay_out(description);
  if (!can_pass(description, layout)) return false;

  // A statepoint's result goes to its gc.result, of which it nearly always has at most one.
  const Statepoint* statepoint = plan_.find(call);
  ValueId result = call;
  if (context_.function().is_statepoint(call)) {
    if (statepoint->results.size() > 1) return false;
    result = statepoint->results.empty() ? ValueId{} : statepoint->results.front();
  }

  const bool is_tail = decide_tail_call(context_, lowering_, call, description, layout);
  machine::Call machine_call = lowering_.machine_call(call, layout, is_tail);
  if (statepoint) place_recorded_values(*statepoint);
  if (result && !is_tail && !layout.results.empty()) {
    context_.add_operand(context_.virtual_of(result), Role::Result, layout.results[0].place.reg);
  }
  add_arguments(call, layout, machine_call);
  if (statepoint) {
    list_locations(context_, *statepoint, context_.added_operand_count(), machine_call);
    add_recorded_operands(*statepoint);
  }
  context_.append({.opcode = is_tail ? Opcode::TailCall : Opcode::Call,
                   .call = context_.out().calls.add(machine_call),
                   .origin = call});
  return true;
}

void FastCalls::add_arguments(ValueId call, const CallLayout& layout,
                              const machine::Call& machine_call) {
  const ir::CallOperands operands = context_.function().call_operands(call);
  for (const Piece& piece : layout.arguments) {
    const ValueId argument = operands.arguments[piece.argument];
    context_.add_operand(context_.virtual_of(argument), Role::Source, piece.place.reg);
  }
  if (layout.sse_count) {
    context_.add_operand(context_.virtual_of_number(*layout.sse_count), Role::Source,
                         Convention::sse_count_register);
  }
  if (is_indirect(machine_call)) {
    context_.add_operand(context_.virtual_of(operands.callee), Role::Callee,
                         layout.callee_register);
  }
}

// Before the call: stores the values that go in slots, and copies those that it will update.
void FastCalls::place_recorded_values(const Statepoint& statepoint) {
  for (const RecordedValue& recorded : statepoint.values) {
    if (recorded.is_stored) {
      access_slot(Opcode::Store, recorded.value, recorded.slot, statepoint.call);
    } else if (recorded.tied_copy) {
      context_.add_operand(recorded.tied_copy, Role::Result);
      context_.add_operand(context_.virtual_of(recorded.value));
      context_.append({.opcode = Opcode::Copy, .origin = statepoint.call});
    }
  }
}

void FastCalls::add_recorded_operands(const Statepoint& statepoint) {
  for (const RecordedValue& recorded : statepoint.values) {
    if (recorded.tied_copy) {
      context_.add_operand(recorded.tied_copy, recorded.role);
    } else if (recorded.is_call_operand()) {
      for (std::uint32_t part = 0; part < context_.shape_of(recorded.value).parts.size(); ++part) {
        context_.add_operand(context_.virtual_of(recorded.value, part), recorded.role);
      }
    }
  }
}

void FastCalls::select_reload(ValueId relocate) {
  const ValueInfo& info = context_.values[relocate];
  if (info.uses > 0) access_slot(Opcode::Load, relocate, info.reload_from, relocate);
}

// Loads or stores each part of a value.
void FastCalls::access_slot(Opcode opcode, ValueId value, SlotId slot, ValueId origin) {
  const Role role = opcode == Opcode::Load ? Role::Result : Role::Source;
  const std::vector<Part>& parts = context_.shape_of(value).parts;
  for (std::uint32_t index = 0; index < parts.size(); ++index) {
    const machine::Address address{.kind = machine::AddressKind::Slot,
                                   .offset = static_cast<std::int32_t>(parts[index].slot_offset),
                                   .id = slot.index};
    context_.add_operand(context_.virtual_of(value, index), role);
    context_.append(
        {.opcode = opcode, .size = parts[index].slot_size(), .address = address, .origin = origin});
  }
}

}  // namespace rootwalk::isel
