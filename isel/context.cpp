#include "isel/context.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>

#include "ir/bits.h"
#include "ir/graph.h"
#include "ir/input.h"
#include "ir/printer.h"

namespace rootwalk::isel {
namespace {

// Descends to the scalar that holds a part of a constant, and makes `part` count from there.
ValueId find_scalar(ir::Module& module, Shapes& shapes, ValueId constant, std::uint32_t& part) {
  for (;;) {
    const ir::Type& type = module.types[module.constants[constant].type];
    if (!type.is_aggregate() && type.kind != ir::TypeKind::Vector) return constant;
    std::uint32_t index = 0;
    if (type.kind == ir::TypeKind::Struct) {
      for (; part >= shapes.part_count(type.members[index]); ++index) {
        part -= shapes.part_count(type.members[index]);
      }
    } else {
      index = part / shapes.part_count(type.element);
      part %= shapes.part_count(type.element);
    }
    constant = module.member_of(constant, index);
  }
}

}  // namespace

void Context::begin(ir::FunctionId id, machine::Function& result, Account* wanted_account) {
  function_ = &module.functions[id];
  out_ = &result;
  account = wanted_account;
  result.clear();
  result.origin = id;
  result_address = {};
  register_save_area = frame_address = {};
  first_operand_ = 0;
  slot_bytes_ = 0;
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

Recipe Context::recipe_of(ValueId constant, std::uint32_t part) {
  if (constant.is_local()) return values[constant].recipe;
  const ValueId id = find_scalar(module, shapes, constant, part);
  const ir::Constant& scalar = module.constants[id];
  if (scalar.kind == ir::ConstantKind::Address && part == 0) return address_recipe(id);

  // An undefined value is 0, so that no stack map ever offers the collector a wild pointer.
  std::uint64_t bits = 0;
  if (scalar.kind == ir::ConstantKind::Number) bits = part == 0 ? scalar.low : scalar.high;
  if (module.types[scalar.type].is_floating()) return literal(bits);
  return {Recipe::Kind::Number, 0, static_cast<std::int64_t>(bits)};
}

// A recipe has one symbol and an offset, and their sum can be read only as 32 or 64 bits.
Recipe Context::address_recipe(ValueId address) {
  const ir::Constant& constant = module.constants[address];
  const auto offset = static_cast<std::int64_t>(constant.low);
  const unsigned bits = module.types[constant.type].bits;
  const bool is_out_of_reach =
      module.globals[constant.global].is_thread_local && !fits_immediate(offset);
  if (constant.relative_to || (bits != 32 && bits < 64) || is_out_of_reach) {
    throw Error(module.globals[function_->global].position,
                fmt::format("unsupported: the constant `{}` as an instruction's operand",
                            ir::print_constant(module, address)));
  }
  return {Recipe::Kind::Symbol, symbol_of(constant.global).index, offset};
}

Recipe Context::literal(std::uint64_t bits) {
  std::vector<std::uint64_t>& literals = out_->literals;
  const std::uint32_t index = literal_index_.find_or_add(
      mix(0, bits), literals.size(), [&](std::uint32_t at) { return literals[at] == bits; });
  if (index == literals.size()) literals.push_back(bits);
  return {Recipe::Kind::Literal, index};
}

Recipe Context::literal(std::uint64_t low, std::uint64_t high) {
  std::vector<std::uint64_t>& literals = out_->literals;
  const std::uint32_t index =
      literal_index_.find_or_add(mix(mix(1, low), high), literals.size(), [&](std::uint32_t at) {
        return at + 1 < literals.size() && literals[at] == low && literals[at + 1] == high;
      });
  if (index == literals.size()) literals.insert(literals.end(), {low, high});
  return {Recipe::Kind::Vector, index};
}

std::optional<Recipe> Context::recipe_of_chunk(ValueId constant, std::uint32_t chunk) {
  if (constant.is_local()) return literal(0, 0);  // It stands in for `undef`.
  const Shape& shape = shape_of(constant);
  const unsigned bits = 8U * shape.lane_size;
  const std::uint32_t first = chunk * chunk_bytes / shape.lane_size;
  std::array<std::uint64_t, 2> words{};
  for (unsigned at = 0; at < 128 && first + at / bits < shape.parts.size(); at += bits) {
    const ir::Constant& lane = module.constants[module.member_of(constant, first + at / bits)];
    if (lane.kind == ir::ConstantKind::Address) return std::nullopt;
    const std::uint64_t number = lane.kind == ir::ConstantKind::Number ? lane.low : 0;
    words[at / 64] |= ((shape.parts[0].bits == 1 ? -number : number) & low_mask(bits)) << at % 64;
  }
  return literal(words[0], words[1]);
}

VirtualId Context::virtual_of(ValueId value, std::uint32_t part) {
  if (is_constant(value)) {
    const std::optional<Recipe> chunk =
        is_packed(value) ? recipe_of_chunk(value, part) : std::nullopt;
    return virtual_of(chunk ? *chunk : recipe_of(value, part));
  }
  VirtualId& first = values[value].first_virtual;
  if (first) return VirtualId{first.index + part};
  first = VirtualId{out_->virtuals.size()};
  const Shape& shape = shape_of(value);
  if (is_packed(value)) {
    for (std::uint32_t at = 0; at < shape.chunk_count(); ++at) add_virtual(Kind::Bytes16, value);
  } else {
    for (const Part& each : shape.parts) {
      out_->virtuals[add_virtual(each.kind, value)].size = each.slot_size();
    }
  }
  return VirtualId{first.index + part};
}

VirtualId Context::virtual_of(const Recipe& recipe) {
  auto& virtuals = out_->virtuals;
  const auto hash = mix(mix(static_cast<unsigned>(recipe.kind), recipe.id), recipe.value);
  const auto index = constant_index_.find_or_add(hash, virtuals.size(), [&](std::uint32_t at) {
    const Recipe& other = virtuals[VirtualId{at}].recipe;
    return other.kind == recipe.kind && other.id == recipe.id && other.value == recipe.value;
  });
  if (index == virtuals.size()) {
    Kind kind = Kind::I64;
    if (recipe.kind == Recipe::Kind::Literal) kind = Kind::F64;
    if (recipe.kind == Recipe::Kind::Vector) kind = Kind::Bytes16;
    virtuals[add_virtual(kind, {})].recipe = recipe;
  }
  return VirtualId{index};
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

// The allocator's own slots are few beside the limit, so offsets still fit 32 bits with them.
void Context::check_frame_size(ValueId culprit) const {
  if (slot_bytes_ + out_->frame.outgoing_bytes <= limits::frame_bytes) return;
  throw Error((*this)[culprit].position,
              fmt::format("{} makes the frame larger than the limit of {} bytes",
                          ir::source_name(module, *function_, culprit), limits::frame_bytes));
}

void Context::reserve_outgoing(std::uint32_t bytes, ValueId call) {
  std::uint32_t& reserved = out_->frame.outgoing_bytes;
  reserved = std::max(reserved, bytes);
  check_frame_size(call);
}

SlotId Context::add_slot(const machine::Slot& slot, ValueId culprit) {
  slot_bytes_ += std::uint64_t{slot.size} + slot.alignment;
  check_frame_size(culprit);
  machine::Frame& frame = out_->frame;
  frame.alignment = std::max(frame.alignment, slot.alignment);
  return frame.slots.add(slot);
}

SlotId Context::add_local(std::uint64_t size, std::uint32_t alignment, ValueId origin) {
  // A size that doesn't fit 32 bits must still be found too large.
  const auto bytes = static_cast<std::uint32_t>(std::min<std::uint64_t>(size, UINT32_MAX));
  return add_slot({machine::SlotKind::Local, bytes, alignment, origin}, origin);
}

SlotId Context::add_incoming_slot(std::int64_t offset, std::uint32_t size, ValueId origin) {
  return out_->frame.slots.add({.kind = machine::SlotKind::Incoming,
                                .size = size,
                                .origin = origin,
                                .offset = static_cast<std::int32_t>(offset)});
}

void Context::append(machine::Instruction instruction) {
  instruction.operands = out_->operand_pool.since(first_operand_);
  out_->instruction_pool.push(instruction);
  first_operand_ = out_->operand_pool.size();
}

}  // namespace rootwalk::isel
