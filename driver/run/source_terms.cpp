#include "driver/run/source_terms.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/printer.h"

namespace rootwalk::driver {
namespace {

// In items that are sorted by `key`, the last whose key is at most `value`.
template <class Item, class Key>
const Item* last_up_to(const std::vector<Item>& items, Key Item::* key, std::uint64_t value) {
  const auto after = std::partition_point(items.begin(), items.end(),
                                          [&](const Item& item) { return item.*key <= value; });
  return after == items.begin() ? nullptr : &after[-1];
}

}  // namespace

SourceTerms::SourceTerms(const pipeline::Compilation& compilation, const emit::LoadedImage& image)
    : compilation_(compilation) {
  const ir::Module& module = compilation.module;
  for (const ir::FunctionId id : module.functions.ids()) {
    const ir::GlobalId global = module.functions[id].global;
    if (!module.globals[global].is_defined()) continue;
    starts_.push_back(
        {reinterpret_cast<runtime::Address>(image.address_of(emit::symbol_of(global))), id});
  }
  std::sort(starts_.begin(), starts_.end(),
            [](const Start& a, const Start& b) { return a.address < b.address; });
}

SourceTerms::Place SourceTerms::find(const runtime::CodePoint& point) const {
  // A return address is just past its call.
  const runtime::Address inside = point.address - point.is_return_address;
  const Start* start = last_up_to(starts_, &Start::address, inside);
  if (!start) return {};
  const pipeline::CompiledFunction& function = compilation_.functions[start->function];
  const emit::Account& code = function.emission;
  const std::uint64_t offset = inside - start->address;
  if (offset >= code.size) return {};

  const auto* record = last_up_to(code.records, &emit::RecordAccount::return_offset, offset + 1);
  if (point.is_return_address && record && record->return_offset == offset + 1) {
    return {start->function, record->origin, record};
  }
  const auto* encoded = last_up_to(code.instructions, &emit::EncodedInstruction::offset, offset);
  if (!encoded) return {start->function};
  const auto& instruction = function.allocated.instructions(encoded->block)[encoded->place];
  return {start->function, instruction.origin, nullptr, &instruction};
}

std::string SourceTerms::describe_code(const runtime::CodePoint& point) const {
  const Place place = find(point);
  if (!place.instruction || !place.instruction.is_local()) return {};
  const ir::Function& function = compilation_.module.functions[place.function];
  const Position position = function[function[place.instruction].origin].position;
  if (!position) return {};
  const Source& source = *compilation_.module.source;
  const auto [line, column] = source.locate(position);
  return fmt::format("{}:{}:{}", source.path(), line, column);
}

std::string SourceTerms::describe_location(const runtime::CodePoint& point,
                                           std::uint32_t location) const {
  const Place place = find(point);
  if (!place.record || location >= place.record->locations.size()) return {};
  const ir::ValueId value = place.record->locations[location].origin;
  if (!value) return {};
  const ir::Module& module = compilation_.module;
  return ir::source_name(module, module.functions[place.function], value);
}

std::string SourceTerms::describe_address(const runtime::CodePoint& point) const {
  const Place place = find(point);
  if (!place.instruction.is_local()) return {};
  const ir::Module& module = compilation_.module;
  const ir::Function& function = module.functions[place.function];
  const auto is_pointer = [&](ir::ValueId value) {
    return value.is_local() && module.types[function[value].type].kind == ir::TypeKind::Pointer;
  };
  ir::ValueId pointer;
  if (point.is_return_address && function[place.instruction].is_call()) {
    for (const ir::ValueId argument : function.call_operands(place.instruction).arguments) {
      if (!is_pointer(argument) || function[argument].opcode == ir::Opcode::Alloca) continue;
      if (pointer) return {};
      pointer = argument;
    }
  } else if (place.machine_instruction) {
    const machine::Function& code = compilation_.functions[place.function].allocated;
    for (const machine::Operand& operand : code.operands(*place.machine_instruction)) {
      if (operand.role == machine::Role::Base) pointer = code.virtuals[operand.value].origin;
    }
  }
  return pointer.is_local() ? ir::source_name(module, function, pointer) : "";
}

}  // namespace rootwalk::driver
