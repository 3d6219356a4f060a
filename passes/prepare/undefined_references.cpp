#include "passes/prepare/undefined_references.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace rootwalk::passes {

using namespace ir;

namespace {

// A constant with null for each undefined reference in it.
ValueId with_nulls(Module& module, ValueId constant) {
  const Constant value = module.constants[constant];
  if (!module.types[value.type].holds_references) return constant;
  if (value.is_undefined()) return module.zero(value.type);
  if (value.kind != ConstantKind::Aggregate) return constant;

  const std::span<const ValueId> old = module.constants.elements(value);
  std::vector<ValueId> elements(old.begin(), old.end());
  for (ValueId& element : elements) element = with_nulls(module, element);
  const bool is_all_null = std::ranges::all_of(elements, [&](ValueId element) {
    return element == module.zero(module.constants[element].type);
  });
  return is_all_null ? module.zero(value.type) : module.constants.aggregate(value.type, elements);
}

// `choice` is a condition, a lane number or a mask, and picks among `count` things. Where it is
// undefined or too large, the result has 0.
ValueId in_range(Module& module, ValueId choice, std::uint64_t count) {
  if (!choice.is_constant()) return choice;
  const Constant value = module.constants[choice];
  if (value.kind == ConstantKind::Aggregate) {
    const std::span<const ValueId> old = module.constants.elements(value);
    std::vector<ValueId> lanes(old.begin(), old.end());
    for (ValueId& lane : lanes) lane = in_range(module, lane, count);
    return module.constants.aggregate(value.type, lanes);
  }
  const bool is_beyond = value.kind == ConstantKind::Number && (value.low >= count || value.high);
  return value.is_undefined() || is_beyond ? module.zero(value.type) : choice;
}

void define_choice(Module& module, Function& function, ValueId instruction) {
  const std::span<ValueId> operands = function.operands(instruction);
  const auto width = [&] { return module.types[module.type_of(function, operands[0])].count; };
  switch (function[instruction].opcode) {
    case Opcode::Select: operands[0] = in_range(module, operands[0], 2); break;
    case Opcode::ExtractElement: operands[1] = in_range(module, operands[1], width()); break;
    case Opcode::InsertElement: operands[2] = in_range(module, operands[2], width()); break;
    case Opcode::ShuffleVector: operands[2] = in_range(module, operands[2], 2 * width()); break;
    default: break;
  }
}

}  // namespace

void define_references(Module& module, Function& function) {
  for (const ValueId value : function.values.ids()) {
    if (!function[value].block || function.is_statepoint(value)) continue;
    for (ValueId& operand : function.operands(value)) {
      if (operand.is_constant()) operand = with_nulls(module, operand);
    }
    if (module.types[function[value].type].holds_references) define_choice(module, function, value);
  }
}

}  // namespace rootwalk::passes
