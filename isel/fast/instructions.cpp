#include "isel/fast/instructions.h"

#include <bit>
#include <optional>
#include <utility>
#include <vector>

#include "isel/x86.h"

namespace rootwalk::isel {

using machine::AddressKind;
using machine::Condition;
using machine::Instruction;
using machine::Opcode;
using machine::Role;

bool FastSelector::select(ValueId instruction, ValueId next) {
  if (context_.values[instruction].needs_no_code) return true;
  current_ = instruction;
  switch (context_[instruction].opcode) {
    case ir::Opcode::Add: return select_binary(Opcode::Add);
    case ir::Opcode::Sub: return select_binary(Opcode::Sub);
    case ir::Opcode::Mul: return select_binary(Opcode::Multiply);
    case ir::Opcode::And: return select_binary(Opcode::And);
    case ir::Opcode::Or: return select_binary(Opcode::Or);
    case ir::Opcode::Xor: return select_binary(Opcode::Xor);
    case ir::Opcode::Shl: return select_shift(Opcode::ShiftLeft);
    case ir::Opcode::LShr: return select_shift(Opcode::ShiftRight);
    case ir::Opcode::AShr: return select_shift(Opcode::ShiftRightSigned);
    case ir::Opcode::FAdd: return select_binary(Opcode::FloatAdd);
    case ir::Opcode::FSub: return select_binary(Opcode::FloatSub);
    case ir::Opcode::FMul: return select_binary(Opcode::FloatMultiply);
    case ir::Opcode::FDiv: return select_binary(Opcode::FloatDivide);
    case ir::Opcode::Trunc: return select_conversion(Opcode::Copy);
    case ir::Opcode::ZExt: return select_conversion(Opcode::ZeroExtend);
    case ir::Opcode::SExt: return select_conversion(Opcode::SignExtend);
    case ir::Opcode::SIToFP: return select_conversion(Opcode::IntegerToFloat);
    case ir::Opcode::FPToSI: return select_conversion(Opcode::FloatToInteger);
    case ir::Opcode::FPExt:
    case ir::Opcode::FPTrunc: return select_conversion(Opcode::FloatToFloat);
    case ir::Opcode::GetElementPtr: return select_address();
    case ir::Opcode::Load: return select_load();
    case ir::Opcode::Store: return select_store();
    case ir::Opcode::ExtractElement:
    case ir::Opcode::InsertElement:
    case ir::Opcode::ShuffleVector: return select_lanes();
    case ir::Opcode::ICmp: return select_compare(next);
    case ir::Opcode::Select: return select_choice();
    case ir::Opcode::Branch: return select_branch();
    case ir::Opcode::Call:
    case ir::Opcode::Invoke: return calls_.select_call(instruction);
    case ir::Opcode::GcRelocate: calls_.select_reload(instruction); return true;
    case ir::Opcode::Return: return calls_.select_return(instruction);
    case ir::Opcode::Unreachable: context_.append(make(Opcode::Unreachable)); return true;
    case ir::Opcode::Phi:
    case ir::Opcode::LandingPad:
    case ir::Opcode::Jump:
    case ir::Opcode::Switch: return true;  // See isel/control_flow/.
    default: return false;
  }
}

// Makes the value the instruction's immediate, if it can be one.
bool FastSelector::make_immediate(Instruction& instruction, ValueId value) {
  if (!context_.is_constant(value)) return false;
  const Recipe recipe = context_.recipe_of(value);
  if (recipe.kind != Recipe::Kind::Number) return false;
  if (instruction.size == 8 && !fits_immediate(recipe.value)) return false;
  instruction.has_immediate = true;
  instruction.immediate = static_cast<std::int32_t>(recipe.value);
  return true;
}

void FastSelector::add_address(Instruction& instruction, ValueId pointer) {
  if (context_.is_frame_address(pointer)) {
    const Recipe recipe = context_.recipe_of(pointer);
    instruction.address = {.kind = AddressKind::Slot,
                           .offset = static_cast<std::int32_t>(recipe.value),
                           .id = recipe.id};
  } else {
    instruction.address = {.kind = AddressKind::Registers};
    add(pointer, Role::Base);
  }
}

bool FastSelector::select_binary(Opcode opcode) {
  const Kind kind = kind_of(current_);
  if (kind == Kind::None) return false;
  Instruction instruction = make(opcode, kind);
  const bool is_immediate = make_immediate(instruction, operand(1));
  add(current_, Role::Result);
  add(operand(0), role_of_first_source(instruction));
  if (!is_immediate) add(operand(1));
  context_.append(instruction);
  return true;
}

bool FastSelector::select_shift(Opcode opcode) {
  const Kind kind = kind_of(current_);
  if (kind == Kind::None) return false;
  Instruction instruction = make(opcode, kind);
  add(current_, Role::Result);
  add(operand(0), Role::Tied);
  if (make_immediate(instruction, operand(1))) {
    instruction.immediate &= static_cast<std::int32_t>(bits_of(kind) - 1);
  } else {
    add(operand(1), Role::Source, machine::Register::Rcx);
  }
  context_.append(instruction);
  return true;
}

bool FastSelector::select_conversion(Opcode opcode) {
  const Kind kind = kind_of(current_);
  const Kind source_kind = kind_of(operand(0));
  if (kind == Kind::None || source_kind == Kind::None) return false;
  Instruction instruction = make(opcode, kind);
  instruction.source_size = size_of(source_kind);
  add(current_, Role::Result);
  add(operand(0));
  context_.append(instruction);
  return true;
}

// A constant offset, or one 64-bit index with a scale that x86 has.
bool FastSelector::select_address() {
  if (kind_of(current_) == Kind::None) return false;
  Instruction instruction = make(Opcode::Lea, Kind::I64);
  instruction.address = {.kind = AddressKind::Registers};
  const std::optional<std::int64_t> offset =
      ir::constant_offset(context_.module, context_.function(), current_);
  if (offset) {
    if (!fits_immediate(*offset)) return false;
    instruction.address.offset = static_cast<std::int32_t>(*offset);
  } else {
    const bool has_one_index =
        context_[current_].operands.count == 2 && kind_of(operand(1)) == Kind::I64;
    const std::uint64_t scale = context_.module.types[context_[current_].element_type].size;
    if (!has_one_index || scale > 8 || !std::has_single_bit(scale)) return false;
    instruction.address.scale = static_cast<std::uint8_t>(scale);
  }
  add(current_, Role::Result);
  add(operand(0), Role::Base);
  if (!offset) add(operand(1), Role::Index);
  context_.append(instruction);
  return true;
}

bool FastSelector::select_load() {
  const Kind kind = kind_of(current_);
  if (kind == Kind::None) return false;
  Instruction instruction = make(Opcode::Load, kind);
  add(current_, Role::Result);
  add_address(instruction, operand(0));
  context_.append(instruction);
  return true;
}

bool FastSelector::select_store() {
  const Kind kind = kind_of(operand(0));
  const bool needs_fence = context_[current_].ordering == ir::Ordering::SequentiallyConsistent;
  if (kind == Kind::None || needs_fence) return false;
  Instruction instruction = make(Opcode::Store, kind);
  if (!make_immediate(instruction, operand(0))) add(operand(0));
  add_address(instruction, operand(1));
  context_.append(instruction);
  return true;
}

// Each lane has its own virtual register, so with constant indices these are only copies.
bool FastSelector::select_lanes() {
  const ValueId index = context_.function().operands(current_).back();
  const bool is_known = context_[current_].opcode == ir::Opcode::ShuffleVector ||
                        ir::is_number(context_.module, index);
  const unsigned lane_bits = context_.module.types[context_.type_of(operand(0)).element].bits;
  if (!is_known || lane_bits > 64) return false;

  const std::vector<Part>& lanes = context_.shape_of(current_).parts;
  for (std::uint32_t lane = 0; lane < lanes.size(); ++lane) {
    const VirtualId source = source_of_lane(lane);
    context_.add_operand(context_.virtual_of(current_, lane), Role::Result);
    context_.add_operand(source);
    context_.append(make(Opcode::Copy, lanes[lane].kind));
  }
  return true;
}

// An index that is out of range gives poison, so any lane will do for that.
VirtualId FastSelector::source_of_lane(std::uint32_t lane) {
  ir::Module& module = context_.module;
  const ir::Type& vector = context_.type_of(operand(0));
  if (context_[current_].opcode == ir::Opcode::ExtractElement) {
    return context_.virtual_of(operand(0), module.constants[operand(1)].low % vector.count);
  }
  if (context_[current_].opcode == ir::Opcode::InsertElement) {
    const bool is_replaced = module.constants[operand(2)].low == lane;
    return is_replaced ? context_.virtual_of(operand(1)) : context_.virtual_of(operand(0), lane);
  }
  const ValueId choice = module.member_of(operand(2), lane);
  // A poison lane is 0, so that a vector of references can be recorded whole.
  if (!ir::is_number(module, choice)) return context_.virtual_of(module.zero(vector.element));
  const std::uint64_t chosen = module.constants[choice].low;
  return context_.virtual_of(operand(chosen < vector.count ? 0 : 1), chosen % vector.count);
}

bool FastSelector::select_compare(ValueId next) {
  const Kind kind = kind_of(operand(0));
  if (kind == Kind::None) return false;
  Instruction compare = make(Opcode::Compare, kind);
  add(operand(0));
  if (!make_immediate(compare, operand(1))) add(operand(1));
  context_.append(compare);

  const ValueInfo& info = context_.values[current_];
  const bool is_branched_on = context_[next].opcode == ir::Opcode::Branch &&
                              context_.function().operands(next)[0] == current_;
  if (is_branched_on && info.uses == 1 && !info.first_virtual) {
    in_flags_ = current_;
    return true;
  }
  Instruction set = make(Opcode::SetIf, Kind::I32);
  set.condition = flag_test(context_[current_].predicate).condition;
  add(current_, Role::Result);
  context_.append(set);
  return true;
}

// Gets an i1 into the flags, and returns the condition under which it is true.
Condition FastSelector::test(ValueId condition) {
  if (std::exchange(in_flags_, {}) == condition) {
    return flag_test(context_[condition].predicate).condition;
  }
  add(condition);
  add(condition);
  context_.append(make(Opcode::Test, Kind::I32));
  return Condition::NotEqual;
}

bool FastSelector::select_choice() {
  const Kind kind = kind_of(current_);
  if (kind == Kind::None || bank_of(kind) != machine::Bank::General) return false;
  Instruction instruction = make(Opcode::ConditionalMove, kind);
  instruction.condition = test(operand(0));
  add(current_, Role::Result);
  add(operand(2), Role::Tied);
  add(operand(1));
  context_.append(instruction);
  return true;
}

bool FastSelector::select_branch() {
  Instruction branch = make(Opcode::Branch);
  branch.condition = test(operand(0));
  context_.append(branch);
  return true;
}

}  // namespace rootwalk::isel
