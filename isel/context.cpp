#include "isel/context.h"

#include <fmt/core.h>

#include "ir/graph.h"
#include "ir/limits.h"
#include "ir/printer.h"

namespace rootwalk::isel {

void Context::begin(ir::FunctionId id, machine::Function& result, Account* wanted_account) {
  function_ = &module.functions[id];
  out_ = &result;
  account = wanted_account;
  result.clear();
  result.origin = id;
  result_address = {};
  frame_bytes_ = 0;
  constant_index_.clear();
  literal_index_.clear();
  symbol_index_.clear();
  values.assign(function_->values.size());

  order.clear();
  block_of.assign(function_->blocks.size());
  for (const ir::Node node : ir::reverse_postorder(ir::control_flow_graph(*function_))) {
    const ir::BlockId block{node};
    order.push_back(block);
    block_of[block] = result.blocks.add({.origin = block});
  }

  // Room that is never touched costs nothing, and growing by steps would copy.
  result.instruction_pool.reserve(4 * values.size());
  result.operand_pool.reserve(8 * values.size());
  result.virtuals.reserve(2 * values.size());
}

Recipe Context::recipe_of(ValueId value, std::uint32_t part) {
  if (value.is_local()) return values[value].recipe;

  // Descend to the scalar that holds the part.
  for (;;) {
    const ir::Type& type = module.types[module.constants[value].type];
    if (!type.is_aggregate() && type.kind != ir::TypeKind::Vector) break;
    std::uint32_t index = 0;
    if (type.kind == ir::TypeKind::Struct) {
      while (part >= shapes[type.members[index]].parts.size()) {
        part -= shapes[type.members[index++]].parts.size();
      }
    } else {
      const auto each = static_cast<std::uint32_t>(shapes[type.element].parts.size());
      index = part / each;
      part %= each;
    }
    value = module.member_of(value, index);
  }

  // An undefined value is 0, so that no stack map ever offers the collector a wild pointer.
  const ir::Constant& constant = module.constants[value];
  const ir::Type& type = module.types[constant.type];
  if (constant.kind == ir::ConstantKind::Address && part == 0) {
    const bool is_near =
        std::abs(static_cast<std::int64_t>(constant.low) / 2) < limits::data_bytes / 2;
    if (constant.relative_to || !is_near || (type.bits != 32 && type.bits < 64)) {
      throw Error(module.globals[function_->global].position,
                  fmt::format("unsupported: the constant `{}` as an instruction's operand",
                              ir::print_constant(module, value)));
    }
    return {Recipe::Kind::Symbol, symbol_of(constant.global).index,
            static_cast<std::int64_t>(constant.low)};
  }
  std::uint64_t bits = 0;
  if (constant.kind == ir::ConstantKind::Number) bits = part == 0 ? constant.low : constant.high;
  if (type.is_floating()) return literal(bits);
  return {Recipe::Kind::Number, 0, static_cast<std::int64_t>(bits)};
}

Recipe Context::literal(std::uint64_t bits) {
  std::vector<std::uint64_t>& literals = out_->literals;
  const std::uint32_t index = literal_index_.find_or_add(
      mix(0, bits), literals.size(), [&](std::uint32_t at) { return literals[at] == bits; });
  if (index == literals.size()) literals.push_back(bits);
  return {Recipe::Kind::Literal, index};
}

VirtualId Context::virtual_of(ValueId value, std::uint32_t part) {
  if (is_constant(value)) return virtual_of(recipe_of(value, part));
  if (!values[value].first_virtual) values[value].first_virtual = add_virtuals_like(value);
  return VirtualId{values[value].first_virtual.index + part};
}

VirtualId Context::virtual_of(const Recipe& recipe) {
  auto& virtuals = out_->virtuals;
  const auto hash = mix(mix(static_cast<unsigned>(recipe.kind), recipe.id), recipe.value);
  const auto index = constant_index_.find_or_add(hash, virtuals.size(), [&](std::uint32_t at) {
    const Recipe& other = virtuals[VirtualId{at}].recipe;
    return other.kind == recipe.kind && other.id == recipe.id && other.value == recipe.value;
  });
  if (index == virtuals.size()) {
    const bool is_literal = recipe.kind == Recipe::Kind::Literal;
    virtuals.add({.bank = bank_of(is_literal ? Kind::F64 : Kind::I64), .recipe = recipe});
  }
  return VirtualId{index};
}

VirtualId Context::add_virtuals_like(ValueId value) {
  const VirtualId first{out_->virtuals.size()};
  for (const Part& part : shape_of(value).parts) {
    out_->virtuals[add_virtual(part.kind, value)].size = part.slot_size();
  }
  return first;
}

VirtualId Context::add_virtual(Kind kind, ValueId origin) {
  return out_->virtuals.add({.bank = bank_of(kind),
                             .size = size_of(kind),
                             .is_reference = kind == Kind::Reference,
                             .origin = origin});
}

machine::SymbolId Context::symbol_of(ir::GlobalId global) {
  auto& symbols = out_->symbols;
  const auto index = symbol_index_.find_or_add(
      mix(0, global.index), symbols.size(),
      [&](std::uint32_t at) { return symbols[machine::SymbolId{at}].global == global; });
  if (index == symbols.size()) symbols.add({.global = global});
  return {index};
}

machine::SymbolId Context::library_symbol(std::string_view name) {
  return out_->symbols.add({.library_name = std::string(name)});
}

bool Context::is_defined_here(machine::SymbolId symbol) const {
  const ir::GlobalId global = out_->symbols[symbol].global;
  return global && module.globals[global].is_defined();
}

SlotId Context::add_slot(machine::SlotKind kind, std::uint64_t size, std::uint32_t alignment,
                         ValueId origin) {
  // The allocator's own slots are few beside the limit, so offsets still fit 32 bits with them.
  frame_bytes_ += std::min<std::uint64_t>(size, limits::frame_bytes) + alignment;
  if (frame_bytes_ + out_->frame.outgoing_bytes > limits::frame_bytes) {
    throw Error((*this)[origin].position,
                fmt::format("{} makes the frame larger than the limit of {} bytes",
                            ir::source_name(module, *function_, origin), limits::frame_bytes));
  }
  machine::Frame& frame = out_->frame;
  frame.alignment = std::max(frame.alignment, alignment);
  return frame.slots.add({kind, static_cast<std::uint32_t>(size), alignment, origin});
}

SlotId Context::add_incoming_slot(std::uint32_t offset, std::uint32_t size, ValueId origin) {
  return out_->frame.slots.add(
      {machine::SlotKind::Incoming, size, 8, origin, static_cast<std::int32_t>(offset)});
}

void Context::append(machine::Instruction instruction, std::uint32_t first_operand) {
  instruction.operands = out_->operand_pool.since(first_operand);
  out_->instruction_pool.push(instruction);
}

void Context::append(const machine::Instruction& instruction,
                     std::initializer_list<machine::Operand> operands) {
  const std::uint32_t first = out_->operand_pool.size();
  for (const machine::Operand& operand : operands) out_->operand_pool.push(operand);
  append(instruction, first);
}

}  // namespace rootwalk::isel
