// The fast selector's calls and statepoints. They follow the same call layout and the same slot
// plan as the DAG's.

#include <algorithm>

#include "isel/calls/inline_calls.h"
#include "isel/calls/tail_call.h"
#include "isel/fast.h"
#include "isel/statepoints/record.h"

namespace rootwalk::isel {

using machine::Instruction;
using machine::Opcode;
using machine::Role;

// Every argument, and the result, must be one whole register.
bool FastSelector::can_pass(const CallDescription& description, const CallLayout& layout) {
  const auto is_whole = [](const Passed& value) { return whole_kind(value.type) != Kind::None; };
  return layout.stack_bytes == 0 &&
         (description.result.type == ir::types::void_type || is_whole(description.result)) &&
         std::all_of(description.arguments.begin(), description.arguments.end(),
                     [&](const Passed& value) {
                       return is_whole(value) && !value.attributes.has(ir::Attribute::ByVal);
                     });
}

bool FastSelector::select_parameters() {
  if (!can_pass(lowering_.own_description(), lowering_.own_layout())) return false;
  current_ = {};
  first_operand_ = context_.out().operand_pool.size();
  for (const Piece& piece : lowering_.own_layout().arguments) {
    push(context_.virtual_of(ValueId{piece.argument}), Role::Result, piece.place.reg);
  }
  finish(make(Opcode::Entry, Kind::None));
  return true;
}

bool FastSelector::select_return() {
  const bool has_result = context_[current_].operands.count > 0;
  if (context_.result_address || (has_result && whole_kind(operand(0)) == Kind::None)) return false;
  for (const Piece& piece : lowering_.own_layout().results) {
    push(context_.virtual_of(operand(0)), Role::Source, piece.place.reg);
  }
  finish(make(Opcode::Return, Kind::None));
  return true;
}

void FastSelector::move_to_or_from_slot(Opcode opcode, ValueId value, SlotId slot) {
  const std::vector<Part>& parts = context_.shape_of(value).parts;
  for (std::uint32_t index = 0; index < parts.size(); ++index) {
    Instruction instruction = make(opcode, parts[index].kind);
    instruction.size = parts[index].slot_size();
    instruction.address = {machine::AddressKind::Slot, 1,
                           static_cast<std::int32_t>(parts[index].slot_offset), slot.index};
    push(context_.virtual_of(value, index), opcode == Opcode::Load ? Role::Result : Role::Source);
    finish(instruction);
  }
}

void FastSelector::prepare_recorded_values() {
  for (const Placed& placed : plan_.placed(current_)) {
    if (placed.is_stored) move_to_or_from_slot(Opcode::Store, placed.value, placed.slot);
    if (!placed.tied_copy) continue;
    push(placed.tied_copy, Role::Result);
    push(context_.virtual_of(placed.value));
    finish(make(Opcode::Copy, Kind::Reference));
  }
}

bool FastSelector::select_call() {
  const ir::Function& function = context_.function();
  const bool is_recorded = context_.values[current_].statepoint != no_index;
  if (ir::intrinsic_of(context_.module, function, current_) != ir::Intrinsic::None ||
      inline_operation(context_, current_) != ir::Intrinsic::None ||
      (is_recorded && (statepoint_flags(context_, current_) & ir::gc_transition_flag) != 0)) {
    return false;
  }
  const CallDescription& description = lowering_.describe_call(current_);
  const CallLayout& layout = lowering_.lay_out(description);
  if (!can_pass(description, layout)) return false;

  // A statepoint's result goes to its gc.result, of which it nearly always has at most one.
  ValueId result = current_;
  if (function.is_statepoint(current_)) {
    result = {};
    for (const ValueId projection : plan_.projections(current_)) {
      if (function[projection].opcode != ir::Opcode::GcResult) continue;
      if (result) return false;
      result = projection;
    }
  }

  const bool is_tail = is_tail_call(context_, lowering_, current_, description, layout);
  machine::Call call = lowering_.machine_call(current_);
  if (is_recorded) prepare_recorded_values();
  const ir::CallOperands operands = function.call_operands(current_);
  if (result && !is_tail) {
    for (const Piece& piece : layout.results)
      push(context_.virtual_of(result), Role::Result, piece.place.reg);
  }
  for (const Piece& piece : layout.arguments) {
    push(context_.virtual_of(operands.arguments[piece.argument]), Role::Source, piece.place.reg);
  }
  if (layout.sse_count_place.is_register()) {
    push(context_.virtual_of(Recipe{Recipe::Kind::Number, 0, layout.sse_count}), Role::Source,
         layout.sse_count_place.reg);
  }
  if (!call.callee && call.patch_bytes == 0) {
    push(context_.virtual_of(operands.callee), Role::Callee, layout.callee_register);
  }

  if (is_recorded) {
    describe_record(context_, plan_, current_, context_.out().operand_pool.size() - first_operand_,
                    call);
    for (const Placed& placed : plan_.placed(current_)) {
      if (!is_call_operand(placed)) continue;
      for (std::uint32_t part = 0; part < context_.shape_of(placed.value).parts.size(); ++part) {
        push(placed.tied_copy ? placed.tied_copy : context_.virtual_of(placed.value, part),
             placed.role);
      }
    }
  }
  Instruction instruction = make(is_tail ? Opcode::TailCall : Opcode::Call, Kind::None);
  instruction.call = context_.out().calls.add(call);
  finish(instruction);
  return true;
}

}  // namespace rootwalk::isel
