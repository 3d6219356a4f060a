#include "passes/safety/hidden_address.h"

#include <span>

#include "passes/basics/memory_location.h"

namespace rootwalk::passes {

using namespace ir;

bool is_unrooted_alloca(const Module& module, const Function& function, ValueId value) {
  if (!value.is_local() || function[value].opcode != Opcode::Alloca) return false;
  const bool shows_references = module.types[function[value].element_type].holds_references;
  return !shows_references || !function.uses_statepoints();
}

bool hides_reference(const Module& module, const Function& function, ValueId instruction) {
  const Opcode opcode = function[instruction].opcode;
  if (opcode != Opcode::PtrToInt && opcode != Opcode::AddrSpaceCast && opcode != Opcode::Store) {
    return false;
  }
  const std::span<const ValueId> operands = function.operands(instruction);
  if (!operands[0].is_local() || !module.types[function[operands[0]].type].holds_references) {
    return false;
  }
  if (opcode != Opcode::Store) return true;
  return module.type_of(function, operands[1]) != types::reference &&
         is_unrooted_alloca(module, function, locate(module, function, operands[1]).object.value);
}

bool carries_address(const Module& module, const Function& function, Use use) {
  const std::span<const ValueId> operands = function.operands(use.user);
  switch (function[use.user].opcode) {
    case Opcode::And: {  // A small mask leaves only a tag, or an index into a table.
      const ValueId mask = operands[1 - use.operand];
      return !is_number(module, mask) || signed_value(module, mask) < 0 ||
             signed_value(module, mask) > UINT32_MAX;
    }
    case Opcode::Sub:
    case Opcode::Shl:
    case Opcode::LShr:
    case Opcode::AShr:
    case Opcode::ExtractElement:
    case Opcode::ExtractValue: return use.operand == 0;
    case Opcode::GetElementPtr: return use.operand == 0 || is_number(module, operands[0]);
    case Opcode::Select: return use.operand != 0;
    case Opcode::InsertElement: return use.operand != 2;
    case Opcode::Add:
    case Opcode::Or:
    case Opcode::Xor:
    case Opcode::Trunc:
    case Opcode::ZExt:
    case Opcode::SExt:
    case Opcode::PtrToInt:
    case Opcode::IntToPtr:
    case Opcode::BitCast:
    case Opcode::AddrSpaceCast:
    case Opcode::Freeze:
    case Opcode::Phi:
    case Opcode::ShuffleVector:
    case Opcode::InsertValue:
    case Opcode::GcResult: return true;
    default: return false;
  }
}

}  // namespace rootwalk::passes
