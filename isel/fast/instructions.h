// The fast selector: one pass over the instructions, with no DAG, and little folding.
//
// It takes the common cases, which are operations on whole registers, and calls and statepoints
// whose values each fit one. It *declines* anything else, having appended nothing, and that one
// instruction goes through the DAG. The two mix freely because every value passes between
// instructions in the virtual register that the context gives it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "isel/context.h"
#include "isel/fast/calls.h"

namespace rootwalk::isel {

class FastSelector {
 public:
  FastSelector(Context& context, FastCalls& calls) : context_(context), calls_(calls) {}

  // Returns false if it declines. `next` is the instruction after it in the block, if there is one.
  bool select(ValueId instruction, ValueId next);

 private:
  ValueId operand(std::size_t index) const { return context_.function().operands(current_)[index]; }
  Kind kind_of(ValueId value) const { return whole_kind(context_.type_id_of(value)); }
  machine::Instruction make(machine::Opcode opcode, Kind kind = Kind::None) const {
    return {.opcode = opcode, .size = size_of(kind), .origin = current_};
  }
  void add(ValueId value, machine::Role role = machine::Role::Source,
           machine::Register reg = machine::Register::None) {
    context_.add_operand(context_.virtual_of(value), role, reg);
  }
  bool make_immediate(machine::Instruction& instruction, ValueId value);
  void add_address(machine::Instruction& instruction, ValueId pointer);

  bool select_binary(machine::Opcode opcode);
  bool select_shift(machine::Opcode opcode);
  bool select_conversion(machine::Opcode opcode);
  bool select_address();
  bool select_load();
  bool select_store();
  bool select_lanes();
  VirtualId source_of_lane(std::uint32_t lane);
  bool select_compare(ValueId next);
  machine::Condition test(ValueId condition);
  bool select_choice();
  bool select_branch();

  Context& context_;
  FastCalls& calls_;
  ValueId current_;
  // A compare whose only reader is the branch after it is left in the flags.
  ValueId in_flags_;
};

}  // namespace rootwalk::isel
