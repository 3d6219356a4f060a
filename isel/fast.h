// The fast selector: one pass over the instructions, with no DAG, and little folding.
//
// It takes the common cases, which are operations on whole registers, and calls and statepoints
// whose values each fit one. It *declines* anything else, having appended nothing, and that one
// instruction goes through the DAG. The two mix freely because every value passes between
// instructions in the virtual register that the context gives it.
#pragma once

#include <cstdint>

#include "isel/calls/lowering.h"
#include "isel/context.h"
#include "isel/statepoints/plan.h"

namespace rootwalk::isel {

class FastSelector {
 public:
  FastSelector(Context& context, CallLowering& lowering, const StatepointPlan& plan)
      : context_(context), lowering_(lowering), plan_(plan) {}

  bool select_parameters();
  // `next` is the instruction after it in the block, if there is one.
  bool select(ValueId instruction, ValueId next);

 private:
  // fast.cpp
  ValueId operand(std::size_t index) const { return context_.function().operands(current_)[index]; }
  // The kind of a value that is exactly one register, and otherwise None.
  Kind whole_kind(ValueId value) const { return whole_kind(context_.type_of(value)); }
  static Kind whole_kind(ir::TypeId type);
  machine::Instruction make(machine::Opcode opcode, Kind kind) const {
    return {.opcode = opcode, .size = size_of(kind), .origin = current_};
  }
  void push(VirtualId value, machine::Role role = machine::Role::Source,
            machine::Register reg = machine::Register::None) {
    context_.out().operand_pool.push({value, role, reg});
  }
  void push_last_source(machine::Instruction& instruction, ValueId value);
  void push_address(machine::Instruction& instruction, ValueId pointer);
  void finish(const machine::Instruction& instruction);

  bool select_binary(machine::Opcode opcode);
  bool select_conversion(machine::Opcode opcode);
  bool select_address();
  bool select_load();
  bool select_store();
  bool select_lanes();
  bool select_compare(ValueId next);
  machine::Condition test(ValueId condition);
  bool select_choice();

  // fast_calls.cpp
  bool can_pass(const CallDescription& description, const CallLayout& layout);
  bool select_return();
  bool select_call();
  void prepare_recorded_values();
  void move_to_or_from_slot(machine::Opcode opcode, ValueId value, SlotId slot);

  Context& context_;
  CallLowering& lowering_;
  const StatepointPlan& plan_;
  ValueId current_;
  std::uint32_t first_operand_ = 0;  // Of the instruction being made.
  // A compare whose only reader comes next is left in the flags.
  ValueId in_flags_;
  machine::Condition flags_condition_ = machine::Condition::Equal;
};

}  // namespace rootwalk::isel
