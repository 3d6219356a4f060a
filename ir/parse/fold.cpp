#include "ir/parse/fold.h"

#include <algorithm>
#include <utility>
#include <vector>
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

Wide bits_of(const Constant& number) { return Wide{number.high} << 64 | number.low; }

ValueId fold_cast(Module& module, Opcode opcode, Constant source, TypeId type) {
  const bool keeps_bits = opcode <= Opcode::SExt || opcode >= Opcode::PtrToInt;
  const std::uint32_t from = module.types[source.type].bits;
  const std::uint32_t to = module.types[type].bits;
  if (!keeps_bits || from == 0 || to == 0) return {};
  if (source.kind == ConstantKind::Number) {
    const bool is_negative = opcode == Opcode::SExt && bits_of(source) >> (from - 1) != 0;
    return wide_number(module, type, bits_of(source) | (is_negative ? ~Wide{0} << from : 0));
  }
  if (source.is_undefined()) {
    if (opcode == Opcode::ZExt || opcode == Opcode::SExt) return module.zero(type);
  } else if (source.relative_to) {
    // An object file holds a distance in 32 or 64 bits, and an address only in 64.
    if (opcode != Opcode::Trunc || to != 32) return {};
  } else if (to != 64 || module.types[type].is_floating()) {
    return {};
  }
  source.type = type;
  return module.constants.intern(source);
}

ValueId fold_numbers(Module& module, Opcode opcode, TypeId type, Wide left, Wide right) {
  switch (opcode) {
    case Opcode::Add: return wide_number(module, type, left + right);
    case Opcode::Sub: return wide_number(module, type, left - right);
    case Opcode::Mul: return wide_number(module, type, left * right);
    case Opcode::And: return wide_number(module, type, left & right);
    case Opcode::Or: return wide_number(module, type, left | right);
    case Opcode::Xor: return wide_number(module, type, left ^ right);
    case Opcode::Shl:
    case Opcode::LShr:
      if (right >= module.types[type].bits) return module.poison(type);
      return wide_number(module, type, opcode == Opcode::Shl ? left << right : left >> right);
    default: return {};
  }
}

ValueId fold_binary(Module& module, Opcode opcode, Constant left, Constant right) {
  if (left.is_undefined() || right.is_undefined()) return {};
  if (!left.global && !right.global) {
    return fold_numbers(module, opcode, left.type, bits_of(left), bits_of(right));
  }
  if (opcode == Opcode::Add && right.global) std::swap(left, right);
  if (opcode == Opcode::Add && !right.global) {
    left.low += right.low;
    return module.constants.intern(left);
  }
  if (opcode != Opcode::Sub || !left.global) return {};
  left.low -= right.low;
  if (right.global) {
    if (left.relative_to || right.relative_to) return {};
    if (left.global == right.global) return wide_number(module, left.type, left.low);
    left.relative_to = right.global;
  }
  return module.constants.intern(left);
}

ValueId fold_scalar(Module& module, const Value& operation, std::span<const ValueId> operands) {
  Constant first = module.constants[operands[0]];
  if (is_cast(operation.opcode)) return fold_cast(module, operation.opcode, first, operation.type);
  if (is_binary(operation.opcode)) {
    return fold_binary(module, operation.opcode, first, module.constants[operands[1]]);
  }
  if (operation.opcode != Opcode::GetElementPtr) return {};
  if (first.is_undefined()) return operands[0];
  const auto offset = constant_offset(module, operation.element_type, operands.subspan(1));
  if (!offset) return {};
  first.low += *offset;
  return module.constants.intern(first);
}

ValueId fold_lanes(Module& module, Value operation, std::span<const ValueId> operands) {
  const TypeId type = operation.type;
  const auto lanes_of = [&](ValueId id) { return module.types[module.constants[id].type].count; };
  std::vector<ValueId> results(module.types[type].count);
  if (is_cast(operation.opcode) && lanes_of(operands[0]) != results.size()) return {};
  operation.type = module.types[type].element;
  std::vector<ValueId> inputs(operands.size());
  for (std::size_t lane = 0; lane < results.size(); ++lane) {
    for (std::size_t at = 0; at < operands.size(); ++at) {
      const bool is_vector = lanes_of(operands[at]) == results.size();
      inputs[at] = is_vector ? module.member_of(operands[at], lane) : operands[at];
    }
    results[lane] = fold_scalar(module, operation, inputs);
    if (!results[lane]) return {};
  }
  return module.constants.aggregate(type, results);
}

}  // namespace

ValueId wide_number(Module& module, TypeId type, Wide value) {
  value &= ~Wide{0} >> (128 - module.types[type].bits);
  return module.constants.intern({.type = type,
                                  .low = static_cast<std::uint64_t>(value),
                                  .high = static_cast<std::uint64_t>(value >> 64)});
}

ValueId fold(Module& module, const Value& operation, std::span<const ValueId> operands) {
  if (std::ranges::any_of(operands, &ValueId::is_local)) return {};
  return module.types[operation.type].kind == TypeKind::Vector
             ? fold_lanes(module, operation, operands)
             : fold_scalar(module, operation, operands);
}

}  // namespace rootwalk::ir
