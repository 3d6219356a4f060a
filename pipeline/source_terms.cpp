#include "pipeline/source_terms.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "ir/printer.h"
#include "ir/prose.h"
#include "ir/variables.h"
#include "pipeline/pipeline.h"
#include "runtime/code/modules.h"

namespace rootwalk::pipeline {
namespace {

// In items that are sorted by `key`, the last whose key is at most `value`.
template <class Item, class Key>
const Item* last_up_to(const std::vector<Item>& items, Key Item::* key, std::uint64_t value) {
  const auto after = std::partition_point(items.begin(), items.end(),
                                          [&](const Item& item) { return item.*key <= value; });
  return after == items.begin() ? nullptr : &after[-1];
}

bool has_fault(const verify::Program& program) {
  try {
    verify::check_roots(program);
    return false;
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

SourceTerms::SourceTerms(std::vector<Start> starts, const Compilation* shown)
    : starts_(std::move(starts)), shown_(shown) {
  std::ranges::sort(starts_, {}, &Start::address);
}

CodeOrigin SourceTerms::find(const runtime::CodePoint& point) const {
  const auto [start, origin] = find_anywhere(point);
  return start && start->compilation == shown_ ? origin : CodeOrigin{};
}

SourceTerms::Found SourceTerms::find_anywhere(const runtime::CodePoint& point) const {
  // A return address is just past its call.
  const runtime::Address inside = point.address - point.is_return_address;
  const Start* start = last_up_to(starts_, &Start::address, inside);
  if (!start) return {};
  const CompiledFunction& function = start->compilation->functions[start->function];
  const emit::Account& code = function.emission;
  const std::uint64_t offset = inside - start->address;
  if (offset >= code.size) return {};

  const auto* record = last_up_to(code.records, &emit::RecordAccount::return_offset, offset + 1);
  // Those of stackmaps and patchpoints come after a statepoint's, and may have its offset.
  while (record && record != code.records.data() &&
         record[-1].return_offset == record->return_offset) {
    --record;
  }
  if (point.is_return_address && record && record->return_offset == offset + 1 &&
      record->kind == machine::RecordKind::Statepoint) {
    return {start, {start->function, record->origin, record}};
  }
  const auto* encoded = last_up_to(code.instructions, &emit::EncodedInstruction::offset, offset);
  if (!encoded) return {start, {start->function}};
  const auto& instruction = function.allocated.instructions(encoded->block)[encoded->place];
  return {start, {start->function, instruction.origin, nullptr, &instruction}};
}

std::string SourceTerms::describe_code(const runtime::CodePoint& point) const {
  const auto [start, origin] = find_anywhere(point);
  if (!origin.instruction || !origin.instruction.is_local()) return {};
  const ir::Function& function = start->compilation->module.functions[origin.function];
  const Position position = function[origin.instruction].position;
  if (!position) return {};
  const Source& source = *start->compilation->module.source;
  const auto [line, column] = source.locate(position);
  const SourceLine written = source.debug_info().line_at(position);
  if (written) return fmt::format("{}, IR line {}", source.debug_info().full(written), line);
  return fmt::format("{}:{}:{}", source.path(), line, column);
}

struct SourceTerms::Names {
  Names(const ir::Module& module, const ir::Function& function)
      : printer(module, function),
        variables(module, function),
        originals(ir::find_originals(function, ir::Copies::Added)) {}

  ir::FunctionPrinter printer;
  ir::Variables variables;
  Table<ir::ValueId, ir::ValueId> originals;
};

std::string SourceTerms::describe_location(const runtime::CodePoint& point,
                                           std::uint32_t location) const {
  const auto [start, origin] = find_anywhere(point);
  if (!start) return {};
  ir::ValueId value;
  if (origin.record) {
    const auto& locations = origin.record->locations;
    if (location < locations.size()) value = locations[location].origin;
  } else if (origin.function.index < start->compilation->shadow_roots.size()) {
    const std::vector<ir::ValueId>& roots = start->compilation->shadow_roots[origin.function];
    if (location < roots.size()) value = roots[location];
  }
  return value ? describe_value(*start, value, origin.instruction) : "";
}

std::string SourceTerms::describe_value(const Start& start, ir::ValueId value,
                                        ir::ValueId call) const {
  const ir::Module& module = start.compilation->module;
  if (value.is_constant()) return ir::print_constant(module, value);
  std::shared_ptr<Names>& names = names_[&start];
  if (!names) names = std::make_shared<Names>(module, module.functions[start.function]);
  return ir::beside(names->variables.holding(value, call),
                    names->printer.name(names->originals[value]));
}

std::string SourceTerms::describe_address(const runtime::CodePoint& point) const {
  const auto [start, origin] = find_anywhere(point);
  if (!origin.instruction.is_local()) return {};
  const ir::Module& module = start->compilation->module;
  const ir::Function& function = module.functions[origin.function];
  const auto is_pointer = [&](ir::ValueId value) {
    return value.is_local() && module.types[function[value].type].kind == ir::TypeKind::Pointer;
  };
  ir::ValueId pointer;
  if (point.is_return_address && function[origin.instruction].is_call()) {
    for (const ir::ValueId argument : function.call_operands(origin.instruction).arguments) {
      if (!is_pointer(argument) || function[argument].opcode == ir::Opcode::Alloca) continue;
      if (pointer) return {};
      pointer = argument;
    }
  } else if (origin.machine_instruction) {
    const machine::Function& code = start->compilation->functions[origin.function].allocated;
    for (const machine::Operand& operand : code.operands(*origin.machine_instruction)) {
      if (operand.role == machine::Role::Base) pointer = code.virtuals[operand.value].origin;
    }
  }
  return pointer.is_local() ? ir::source_name(module, function, pointer) : "";
}

std::vector<std::string> SourceTerms::describe_losses(
    std::span<const runtime::CodePoint> calls) const {
  verify::CallsByFunction suspects;
  std::map<ir::FunctionId, const Start*> start_of;
  for (const runtime::CodePoint& call : calls) {
    const CodeOrigin origin = find(call);
    if (!origin.record) continue;
    suspects[origin.function].insert(origin.instruction);
    start_of[origin.function] = find_anywhere(call).start;
  }
  if (suspects.empty()) return {};
  const verify::Program program = program_to_check(*shown_);
  if (!has_fault(program)) return {};

  std::map<std::pair<ir::FunctionId, ir::ValueId>, std::set<std::string>> losses;
  for (const verify::Failure& kept : verify::find_kept(program, suspects)) {
    const ir::Function& function = program.module.functions[kept.function];
    if (!kept.other.is_local() || !program.module.types[function[kept.other].type].holds_references)
      continue;
    const ir::ValueId call =
        instruction_at(shown_->functions[kept.function].allocated, kept.safepoint).origin;
    losses[{kept.function, call}].insert(
        describe_value(*start_of.at(kept.function), kept.other, call) + " in " + name(kept.place));
  }
  std::vector<std::string> texts;
  for (const runtime::CodePoint& call : calls) {
    const CodeOrigin origin = find(call);
    texts.push_back(joined(losses[{origin.function, origin.instruction}]));
  }
  return texts;
}

std::string SourceTerms::describe_global(runtime::Address word) {
  return runtime::name_global(word);
}

}  // namespace rootwalk::pipeline
