#include "isel/fast.h"

#include <utility>

#include "isel/x86.h"

namespace rootwalk::isel {

using machine::AddressKind;
using machine::Condition;
using machine::Instruction;
using machine::Opcode;
using machine::Role;

Kind FastSelector::whole_kind(ir::TypeId type) {
  if (type == ir::types::reference) return Kind::Reference;
  if (type == ir::types::i64 || type == ir::types::pointer) return Kind::I64;
  if (type == ir::types::i32) return Kind::I32;
  if (type == ir::types::f64) return Kind::F64;
  return type == ir::types::f32 ? Kind::F32 : Kind::None;
}

void FastSelector::finish(const Instruction& instruction) {
  context_.append(instruction, first_operand_);
  first_operand_ = context_.out().operand_pool.size();
}

void FastSelector::push_last_source(Instruction& instruction, ValueId value) {
  if (!context_.is_constant(value)) return push(context_.virtual_of(value));
  const Recipe recipe = context_.recipe_of(value);
  instruction.has_immediate = recipe.kind == Recipe::Kind::Number &&
                              (instruction.size == 4 || fits_immediate(recipe.value));
  instruction.immediate = static_cast<std::int32_t>(recipe.value);
  if (!instruction.has_immediate) push(context_.virtual_of(recipe));
}

void FastSelector::push_address(Instruction& instruction, ValueId pointer) {
  instruction.address = {.kind = AddressKind::Registers};
  if (pointer.is_local() && context_.values[pointer].recipe.kind == Recipe::Kind::Slot) {
    const Recipe& recipe = context_.values[pointer].recipe;
    instruction.address = {AddressKind::Slot, 1, static_cast<std::int32_t>(recipe.value),
                           recipe.id};
  } else {
    push(context_.virtual_of(pointer), Role::Base);
  }
}

bool FastSelector::select(ValueId instruction, ValueId next) {
  if (context_.values[instruction].needs_no_code) return true;
  current_ = instruction;
  first_operand_ = context_.out().operand_pool.size();
  switch (context_[instruction].opcode) {
    case ir::Opcode::Add: return select_binary(Opcode::Add);
    case ir::Opcode::Sub: return select_binary(Opcode::Sub);
    case ir::Opcode::Mul: return select_binary(Opcode::Multiply);
    case ir::Opcode::And: return select_binary(Opcode::And);
    case ir::Opcode::Or: return select_binary(Opcode::Or);
    case ir::Opcode::Xor: return select_binary(Opcode::Xor);
    case ir::Opcode::Shl: return select_binary(Opcode::ShiftLeft);
    case ir::Opcode::LShr: return select_binary(Opcode::ShiftRight);
    case ir::Opcode::AShr: return select_binary(Opcode::ShiftRightSigned);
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
    case ir::Opcode::Call:
    case ir::Opcode::Invoke: return select_call();
    case ir::Opcode::GcRelocate:
      if (context_.values[instruction].uses == 0) return true;
      move_to_or_from_slot(Opcode::Load, instruction, context_.values[instruction].reload_from);
      return true;
    case ir::Opcode::Branch: {
      Instruction branch = make(Opcode::Branch, Kind::None);
      branch.condition = test(operand(0));
      finish(branch);
      return true;
    }
    case ir::Opcode::Return: return select_return();
    case ir::Opcode::Unreachable: finish(make(Opcode::Unreachable, Kind::None)); return true;
    case ir::Opcode::Phi:
    case ir::Opcode::LandingPad:
    case ir::Opcode::Jump:
    case ir::Opcode::Switch: return true;  // See ControlFlow.
    default: return false;
  }
}

bool FastSelector::select_binary(Opcode opcode) {
  const Kind kind = whole_kind(current_);
  if (kind == Kind::None) return false;
  Instruction instruction = make(opcode, kind);
  push(context_.virtual_of(current_), Role::Result);
  push(context_.virtual_of(operand(0)), Role::Tied);
  push_last_source(instruction, operand(1));

  const auto operands =
      context_.out().operand_pool[context_.out().operand_pool.since(first_operand_)];
  if (opcode == Opcode::Add || (opcode == Opcode::Multiply && instruction.has_immediate)) {
    operands[1].role = Role::Source;
  } else if (opcode >= Opcode::ShiftLeft && opcode <= Opcode::ShiftRightSigned) {
    instruction.immediate &= 8 * instruction.size - 1;
    if (!instruction.has_immediate) operands[2].reg = machine::Register::Rcx;
  }
  finish(instruction);
  return true;
}

bool FastSelector::select_conversion(Opcode opcode) {
  const Kind kind = whole_kind(current_);
  const Kind from = whole_kind(operand(0));
  if (kind == Kind::None || from == Kind::None) return false;
  Instruction instruction = make(opcode, kind);
  instruction.source_size = size_of(from);
  push(context_.virtual_of(current_), Role::Result);
  push(context_.virtual_of(operand(0)));
  finish(instruction);
  return true;
}

// A constant offset, or one 64-bit index with a scale that x86 has.
bool FastSelector::select_address() {
  if (whole_kind(current_) == Kind::None) return false;
  const auto offset = ir::constant_offset(context_.module, context_.function(), current_);
  const std::uint64_t scale = context_.module.types[context_[current_].element_type].size;
  const bool is_indexed = !offset && context_[current_].operands.count == 2 &&
                          whole_kind(operand(1)) == Kind::I64 && scale <= 8 &&
                          std::has_single_bit(scale);
  if (!is_indexed && !(offset && fits_immediate(*offset))) return false;

  Instruction instruction = make(Opcode::Lea, Kind::I64);
  instruction.address = {AddressKind::Registers, static_cast<std::uint8_t>(is_indexed ? scale : 1),
                         static_cast<std::int32_t>(offset.value_or(0))};
  push(context_.virtual_of(current_), Role::Result);
  push(context_.virtual_of(operand(0)), Role::Base);
  if (is_indexed) push(context_.virtual_of(operand(1)), Role::Index);
  finish(instruction);
  return true;
}

bool FastSelector::select_load() {
  const Kind kind = whole_kind(current_);
  if (kind == Kind::None) return false;
  Instruction instruction = make(Opcode::Load, kind);
  push(context_.virtual_of(current_), Role::Result);
  push_address(instruction, operand(0));
  finish(instruction);
  return true;
}

bool FastSelector::select_store() {
  const Kind kind = whole_kind(operand(0));
  if (kind == Kind::None || context_[current_].ordering == ir::Ordering::SequentiallyConsistent)
    return false;
  Instruction instruction = make(Opcode::Store, kind);
  push_last_source(instruction, operand(0));
  push_address(instruction, operand(1));
  finish(instruction);
  return true;
}

// Each lane has its own virtual register, so with constant indices these are only copies.
bool FastSelector::select_lanes() {
  ir::Module& module = context_.module;
  const ir::Opcode opcode = context_[current_].opcode;
  const ValueId selector = operand(opcode == ir::Opcode::ExtractElement ? 1 : 2);
  const ir::Type& vector = module.types[context_.type_of(operand(0))];
  const bool is_known = opcode == ir::Opcode::ShuffleVector || ir::is_number(module, selector);
  if (!is_known || module.types[vector.element].bits > 64) return false;

  const std::vector<Part>& lanes = context_.shape_of(current_).parts;
  for (std::uint32_t lane = 0; lane < lanes.size(); ++lane) {
    const ValueId index =
        opcode == ir::Opcode::ShuffleVector ? module.member_of(selector, lane) : selector;
    const std::uint64_t chosen = module.constants[index].low;
    VirtualId source;
    if (opcode == ir::Opcode::InsertElement) {
      source =
          chosen == lane ? context_.virtual_of(operand(1)) : context_.virtual_of(operand(0), lane);
    } else if (!ir::is_number(module, index)) {
      source = context_.virtual_of(module.zero(vector.element));
    } else {
      const bool is_second = opcode == ir::Opcode::ShuffleVector && chosen >= vector.count;
      source = context_.virtual_of(operand(is_second ? 1 : 0), chosen % vector.count);
    }
    push(context_.virtual_of(current_, lane), Role::Result);
    push(source);
    finish(make(Opcode::Copy, lanes[lane].kind));
  }
  return true;
}

bool FastSelector::select_compare(ValueId next) {
  const Kind kind = whole_kind(operand(0));
  if (kind == Kind::None) return false;
  Instruction compare = make(Opcode::Compare, kind);
  push(context_.virtual_of(operand(0)));
  push_last_source(compare, operand(1));
  finish(compare);

  flags_condition_ = flag_test(context_[current_].predicate).condition;
  if (context_.values[current_].uses == 1 && context_[next].opcode == ir::Opcode::Branch &&
      context_.function().operands(next)[0] == current_ &&
      !context_.values[current_].first_virtual) {
    in_flags_ = current_;
    return true;
  }
  Instruction set = make(Opcode::SetIf, Kind::I32);
  set.condition = flags_condition_;
  push(context_.virtual_of(current_), Role::Result);
  finish(set);
  return true;
}

Condition FastSelector::test(ValueId condition) {
  if (std::exchange(in_flags_, {}) == condition) return flags_condition_;
  push(context_.virtual_of(condition));
  push(context_.virtual_of(condition));
  finish(make(Opcode::Test, Kind::I32));
  return Condition::NotEqual;
}

bool FastSelector::select_choice() {
  const Kind kind = whole_kind(current_);
  if (kind == Kind::None || bank_of(kind) != machine::Bank::General) return false;
  Instruction instruction = make(Opcode::ConditionalMove, kind);
  instruction.condition = test(operand(0));
  push(context_.virtual_of(current_), Role::Result);
  push(context_.virtual_of(operand(2)), Role::Tied);
  push(context_.virtual_of(operand(1)));
  finish(instruction);
  return true;
}

}  // namespace rootwalk::isel
